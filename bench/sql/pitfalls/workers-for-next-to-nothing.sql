-- A missing row or a few hundred lookups should not start workers.
CREATE TABLE country AS SELECT g AS id, 'c' || g AS code FROM generate_series(1, 50) g;
ALTER TABLE country ADD PRIMARY KEY (id);
CREATE TABLE cust AS SELECT g AS id, 'n' || g AS name, g % 7 AS kind FROM generate_series(1, 50000) g;
ALTER TABLE cust ADD PRIMARY KEY (id);
CREATE TABLE item AS SELECT g AS id, 1 + g / 3 AS oid, 1 + (g::bigint * 7919 % 5000)::int AS prod, g % 9 AS qty,
  (g % 997)::numeric(10, 2) AS price FROM generate_series(1, 600000) g;
ALTER TABLE item ADD PRIMARY KEY (id);
CREATE INDEX ON item (oid);
CREATE INDEX ON item (prod, id);
CREATE TABLE prod AS SELECT g AS id, 'p' || g AS name, g % 20 AS cat FROM generate_series(1, 5000) g;
VACUUM ANALYZE country, cust, item, prod;
-- name: empty-left-side
SELECT k.code, count(i.id) FROM country k LEFT JOIN item i ON i.qty=k.id WHERE k.code='zz' GROUP BY 1;
-- name: missing-key
SELECT count(*) FROM cust k LEFT JOIN item i ON i.qty=k.kind WHERE k.id=-1;
-- name: exists-lookups
SELECT * FROM prod p WHERE cat=5 AND EXISTS (SELECT FROM item i WHERE i.prod=p.id AND i.price>p.cat);
-- name: not-exists-lookups
SELECT * FROM item a WHERE id<500 AND NOT EXISTS (SELECT FROM item b WHERE b.prod=a.prod AND b.price>a.price);
