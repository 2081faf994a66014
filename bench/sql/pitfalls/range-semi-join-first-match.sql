-- A keyless semi or anti join that stock ends at the first match reads or orders the whole inner table.
SELECT setseed(0.1);
CREATE TABLE big AS SELECT g id, g v, (random()*1e6)::int r, g%1000 k, g%3 f, md5(g::text) s FROM generate_series(1,500000) g;
CREATE TABLE mid AS SELECT g id, (random()*500000)::int v, g%1000 k FROM generate_series(1,30000) g;
CREATE TABLE s12 AS SELECT g id, g*1000 v, md5(g::text) s FROM generate_series(1,12) g;
VACUUM ANALYZE big, mid, s12;
-- name: semi_first
SELECT count(*) FROM mid m WHERE EXISTS (SELECT FROM big b WHERE b.v < m.v);
-- name: semi_random
SELECT count(*) FROM mid m WHERE EXISTS (SELECT FROM big b WHERE b.r > m.v);
-- name: anti_first
SELECT count(*) FROM s12 m WHERE NOT EXISTS (SELECT FROM big b WHERE b.r > m.v);
