-- A subquery or CTE that streams from an index should be run only as far as it is read.
CREATE TABLE country AS SELECT g AS id, 'c' || g AS code FROM generate_series(1, 50) g;
ALTER TABLE country ADD PRIMARY KEY (id);
CREATE TABLE cust AS SELECT g AS id, 'n' || g AS name, 1 + g % 50 AS country FROM generate_series(1, 50000) g;
ALTER TABLE cust ADD PRIMARY KEY (id);
CREATE TABLE ord AS SELECT g AS id, 1 + g % 50000 AS cust, g % 1000 AS x, 1 + g % 50 AS y, g % 100 AS amt
FROM generate_series(1, 300000) g;
ALTER TABLE ord ADD PRIMARY KEY (id);
CREATE INDEX ON ord (cust);
CREATE TABLE item AS SELECT g AS id, 1 + g / 3 AS oid, 1 + (g::bigint * 7919 % 5000)::int AS prod, g % 9 AS qty,
  (g % 997)::numeric(10, 2) AS price FROM generate_series(1, 600000) g;
ALTER TABLE item ADD PRIMARY KEY (id);
CREATE INDEX ON item (oid);
CREATE INDEX ON item (prod, id);
CREATE TABLE status AS SELECT g AS id, 's' || g AS name FROM generate_series(1, 5) g;
CREATE TABLE task AS SELECT g AS id, 1 + (g::bigint * 104729 % 50000)::int AS cust, 1 + g % 5 AS st,
  timestamp '2024-01-01' + g * interval '1 min' AS created, (g % 991)::numeric(10, 2) AS amt FROM generate_series(1, 400000) g;
CREATE INDEX ON task (cust);
VACUUM ANALYZE country, cust, ord, item, status, task;
-- name: cte-in
WITH t AS (SELECT o.* FROM ord o JOIN item k ON k.oid=o.id) SELECT * FROM country k WHERE code='c4' AND id IN (SELECT x FROM t) AND id IN (SELECT y FROM t);
-- name: cte-in-select-list
WITH t AS (SELECT o.* FROM ord o JOIN item k ON k.oid=o.id) SELECT 4 IN (SELECT x FROM t), 5 IN (SELECT y FROM t);
-- name: cte-union-all-limit
WITH t AS (SELECT o.* FROM ord o JOIN item k ON k.oid=o.id) SELECT * FROM t WHERE x=3 UNION ALL SELECT * FROM t WHERE y=3 LIMIT 2;
-- name: cte-window-limit
WITH t AS MATERIALIZED (SELECT o.* FROM ord o JOIN item k ON k.oid=o.id) SELECT *, row_number() OVER () FROM t LIMIT 10;
-- name: cte-run-condition
WITH t AS MATERIALIZED (SELECT o.* FROM ord o JOIN item k ON k.oid=o.id) SELECT * FROM (SELECT *, row_number() OVER () rn FROM t) u WHERE rn<10;
-- name: not-exists-distinct-on
SELECT * FROM country k WHERE id=4 AND NOT EXISTS (SELECT FROM (SELECT DISTINCT ON (cust) * FROM ord ORDER BY cust, id DESC) t WHERE y=k.id);
-- name: exists-window
SELECT * FROM country k WHERE id=4 AND EXISTS (SELECT FROM (SELECT *, row_number() OVER (PARTITION BY cust ORDER BY id DESC) rn FROM ord) t WHERE rn=1 AND y=k.id);
-- name: in-grouped
SELECT * FROM status s WHERE id=3 AND id IN (SELECT count(*) FROM item GROUP BY oid);
-- name: any-grouped
SELECT * FROM status s WHERE id<ANY (SELECT sum(qty) FROM item GROUP BY oid);
-- name: merged-cte-grouped-join
WITH t AS MATERIALIZED (SELECT o.id,sum(qty) FROM ord o JOIN item i ON i.oid=o.id GROUP BY 1) SELECT * FROM cust k JOIN t ON t.id=k.id WHERE k.id<100;
-- name: merged-cte-distinct-on
WITH t AS (SELECT DISTINCT ON (cust) * FROM ord ORDER BY cust, id DESC) SELECT * FROM cust k JOIN t ON t.cust=k.id JOIN t u ON u.cust=k.id WHERE k.id<100;
-- name: page-with-latest-row
SELECT * FROM (SELECT * FROM cust ORDER BY id LIMIT 20) k LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY cust ORDER BY id DESC) rn FROM ord) t ON t.cust=k.id AND rn=1;
-- name: range-with-latest-row
SELECT * FROM cust k LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY cust ORDER BY id DESC) rn FROM ord) t ON t.cust=k.id AND rn=1 WHERE k.id<100;
-- name: range-with-window-max
SELECT * FROM cust k JOIN (SELECT *, max(amt) OVER (PARTITION BY cust) m FROM ord) t ON t.cust=k.id AND amt=m WHERE k.id<100;
-- name: range-with-rank
SELECT * FROM ord k JOIN (SELECT *, rank() OVER (PARTITION BY oid ORDER BY price DESC) rn FROM item) t ON t.oid=k.id AND rn=1 WHERE k.id<1000;
-- name: update-from-grouped-subquery
BEGIN; update ord p set amt=g.s from (select oid,sum(qty) s from item group by 1) g where g.oid=p.id and p.id in (100,101); ROLLBACK;
-- name: update-range-from-grouped-subquery
BEGIN; update ord p set amt=g.s from (select oid,sum(qty) s from item group by 1) g where g.oid=p.id and p.id between 1 and 1000; ROLLBACK;
-- name: lock-with-grouped-subquery
BEGIN; select * from ord p join (select oid,sum(qty) s from item group by 1) g on g.oid=p.id where p.id in (100,101) for update of p; ROLLBACK;
-- name: json-of-grouped-subquery
select p.id,to_json(g) from ord p join (select oid,sum(qty) s from item group by 1) g on g.oid=p.id where p.id in (100,101);
-- name: cte-twice-for-one-customer
with g as (select cust k,sum(amt) v from task group by 1) select * from cust c join g on g.k=c.id join g h on h.k=c.id where c.name='n77';
-- name: cte-for-middle-customer
with g as materialized (select cust k,sum(amt) v from task group by 1) select * from cust c join g on g.k=c.id where c.name='n25000';
-- name: in-cte-read-past-last-match
with g as materialized (select o.id k,sum(i.price*qty) v from ord o left join item i on i.oid=o.id group by 1) select c.* from cust c where lower(c.name)='n7' and c.id in (select k from g);
-- name: exists-latest-row-hashed-for-page
select c.*,exists(select 1 from (select distinct on (cust) * from task order by cust,created desc) g where g.cust=c.id and st=2) from cust c where country=3 order by c.id limit 20;
-- name: exists-latest-row-hashed
select c.*,exists(select 1 from (select distinct on (cust) * from task order by cust,created desc) g where g.cust=c.id and st=2) from cust c where country=3;
-- name: exists-row-number-hashed-for-page
select c.*,exists(select 1 from (select *,row_number() over(partition by cust order by created desc) r from task) g where g.cust=c.id and r=1 and st=2) from cust c where country=3 order by c.id limit 20;
-- name: first-page-with-grouped-left-join
select * from (select * from ord order by id limit 20) p left join (select o.id k,sum(i.price*qty) v from ord o left join item i on i.oid=o.id group by 1) g on g.k=p.id;
-- name: few-keys-with-grouped-left-join
select * from ord p left join (select o.id,count(i.id) from ord o left join item i on i.oid=o.id group by 1) g on g.id=p.id where p.id in (1,2,3);
-- name: small-table-with-latest-row
select * from country p left join (select cust k,row_number() over(partition by cust order by created desc) v from task) g on g.k=p.id and v=1;
-- name: unknown-bound-with-window
select c.*,g.v from cust c left join (select cust k,row_number() over(partition by cust order by created desc) v from task) g on g.k=c.id and g.v>1 where c.id<(select 20);
-- name: in-grouped-join-for-guessed-rows
select c.* from cust c where lower(c.name)='n7' and c.id in (select k from (select o.id k,sum(i.price*qty) v from ord o left join item i on i.oid=o.id group by 1) g);
-- name: merged-window-over-groups
SELECT sum(n) FROM cust k JOIN (SELECT oid, sum(n) OVER (PARTITION BY oid) n FROM (SELECT oid, sum(qty) n FROM item GROUP BY 1) g) t ON t.oid=k.id WHERE k.id<100;
-- name: merged-sorted-join-of-groups
SELECT sum(n) FROM cust k JOIN (SELECT oid, n FROM (SELECT oid, count(DISTINCT qty) n FROM item GROUP BY 1) g JOIN status s ON s.id=g.oid ORDER BY 1) t ON t.oid=k.id WHERE k.id<20;
