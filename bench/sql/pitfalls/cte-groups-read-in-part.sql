-- A grouped CTE that is read in part should come from an index, as far as it is read.
create table f as select i id, (i::bigint*7919%100000)::int k, i%1000 d, i%10 s, (i%9973)::numeric(12,2)/7*1 q, (i%9973*0.37)::numeric(12,2) n, i*0.1::float8 x, md5(i::text) t, 'u'||(i::bigint*31%50000) u, timestamptz '2024-01-01'+i*interval '1 min' ts from generate_series(1,300000) i;
alter table f add primary key(id); create index on f(k);
create table d as select i id, 'd'||i nm, i%10 s from generate_series(0,999) i; alter table d add primary key(id);
vacuum analyze f,d;
-- name: exists
with g as materialized(select k,count(*) n from f group by k) select exists(select from g where n>1);
-- name: correlated-exists
with g as materialized(select k,count(*) n from f group by k) select count(*) from d where id<3 and exists(select from g where g.k=d.id offset 0);
-- name: used-twice
with g as (select k,sum(n) n from f group by k) select exists(select from g), exists(select from g where n>100);
-- name: merge-join
with g as materialized(select k,count(*) n from f group by k) select count(*) from d join g on g.k=d.id where d.id<20;
