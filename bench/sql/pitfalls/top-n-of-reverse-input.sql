-- The latest rows of an append-only table without an index: every row beats the cutoff.
CREATE TABLE a AS SELECT i id, hashint4(i) r, i % 10 g10, i % 1000 g1k, i / 2 g2, 1 one, md5(i::text) m, repeat('u', 68) || md5(i::text) url, repeat('v', 68) || i surl, lpad(i::text, 9, '0') st, i::numeric / 7 n, i * interval '1s' iv, ARRAY[i / 100, i] arr, 'name ' || i u, i::float8 f, i + 1e25 big FROM generate_series(1, 100000) i;
CREATE TABLE w AS SELECT i id, repeat(md5(i::text), 50) p FROM generate_series(1, 30000) i;
VACUUM ANALYZE a, w;
-- name: limit-1
SELECT * FROM a ORDER BY id DESC LIMIT 1;
-- name: limit-20
SELECT * FROM a ORDER BY id DESC LIMIT 20;
-- name: wide
SELECT * FROM w ORDER BY id DESC LIMIT 5;
