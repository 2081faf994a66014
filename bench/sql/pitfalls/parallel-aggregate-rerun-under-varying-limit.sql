-- Under a LIMIT that varies, the groups should be made once and not for each outer row.
create table f as select i id, (i::bigint*7919%100000)::int k, i%1000 d, (i%9973*0.37)::numeric(12,2) n, md5(i::text) t, 'u'||(i::bigint*31%50000) u from generate_series(1,300000) i;
create index on f(k);
create table d as select i id, i%10 s from generate_series(0,999) i; alter table d add primary key(id);
vacuum analyze f,d;
-- name: limit
select sum(z.c) from d, lateral (select u,count(*) c from f group by u order by 2 desc,1 limit d.id+1) z where d.id<20;
-- name: offset
select sum(z.c) from d, lateral (select u,count(*) c from f group by u order by 2 desc,1 limit 5 offset d.id*5) z where d.id<20;
