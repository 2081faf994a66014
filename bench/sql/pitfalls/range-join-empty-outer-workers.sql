-- A range join starts workers for an outer side that turns out empty.
SELECT setseed(0.1);
CREATE TABLE big AS SELECT g id, g v, (random()*1e6)::int r, g%1000 k, g%3 f, md5(g::text) s FROM generate_series(1,500000) g;
CREATE TABLE mid AS SELECT g id, (random()*500000)::int v, g%1000 k FROM generate_series(1,30000) g;
VACUUM ANALYZE big, mid;
-- name: empty_outer
SELECT count(*) FROM mid m LEFT JOIN big b ON b.r BETWEEN m.v AND m.v+10 WHERE m.id+0<0;
