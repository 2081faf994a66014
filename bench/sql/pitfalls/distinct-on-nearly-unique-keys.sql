-- DISTINCT ON that drops few or no rows.
CREATE TABLE k AS SELECT i id, md5(i::text) COLLATE "en-x-icu" m, md5(i::text)::uuid uu, hashint4(i) r, 'name' || i % 5000 nm FROM generate_series(1, 200000) i;
CREATE TABLE b AS SELECT i id, hashint4(i) r, i / 2 g2 FROM generate_series(1, 500000) i;
CREATE INDEX ON b (g2, id);
VACUUM ANALYZE k, b;
-- name: icu
SELECT count(nm) FROM (SELECT DISTINCT ON (m) * FROM k ORDER BY m, r) s;
-- name: index-given-up
SELECT sum(r) FROM (SELECT DISTINCT ON (g2) * FROM b ORDER BY g2, id) s;
-- name: icu-rank
SELECT count(nm) FROM (SELECT *, rank() OVER (PARTITION BY m ORDER BY r) n FROM k) s WHERE n <= 3;
