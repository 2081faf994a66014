-- Many runs that each read a few rows, under a LIMIT that varies.
create table f as select i id, (i::bigint*7919%100000)::int k, i%1000 d, (i%9973*0.37)::numeric(12,2) n, md5(i::text) t, 'u'||(i::bigint*31%50000) u from generate_series(1,300000) i;
create index on f(k);
create table d as select i id, i%10 s from generate_series(0,999) i; alter table d add primary key(id);
vacuum analyze f,d;
-- name: short-runs
select sum(z.c) from d, lateral (select count(*) c from (select f.id from f join d d2 on d2.id=f.d limit d.id%20+1) y) z;
