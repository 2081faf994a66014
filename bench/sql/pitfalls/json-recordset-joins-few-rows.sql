-- A function that joins a few rows from JSON through two indexes, in a loop.
create table f as select i id, (i::bigint*7919%100000)::int k, i%1000 d, (i%9973*0.37)::numeric(12,2) n, md5(i::text) t, 'u'||(i::bigint*31%50000) u from generate_series(1,300000) i;
create index on f(k);
create table d as select i id, i%10 s from generate_series(0,999) i; alter table d add primary key(id);
create table c as select i id, i%1000 d, 'name'||i nm from generate_series(0,99999) i; alter table c add primary key(id);
vacuum analyze f,d,c;
-- name: recordset
do $$declare r int; begin for i in 1..2000 loop select count(c.nm) into r from jsonb_to_recordset('[{"a":1},{"a":7}]') z(a int) join f on f.k=a join c on c.id=f.id; end loop; end$$;
