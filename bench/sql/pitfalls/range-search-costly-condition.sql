-- The range search tests a costly condition on every row, where stock tests it only within the range.
SELECT setseed(0.1);
CREATE TABLE s12 AS SELECT g id, g*1000 v, md5(g::text) s FROM generate_series(1,12) g;
CREATE TABLE e AS SELECT g id, (random()*1e6)::int r, (random()*1e6)::numeric(12,2) n, md5(g::text)::uuid u, md5(g::text) s FROM generate_series(1,50000) g;
VACUUM ANALYZE s12, e;
-- name: deferred_cost
SELECT (SELECT count(*) FROM e WHERE e.r BETWEEN m.v AND m.v+10 AND md5(e.s)<>'') FROM s12 m WHERE id<=5;
