-- PostgreSQL copies a wide row whole, and takes apart only what is read.
CREATE TABLE a AS SELECT i id, hashint4(i) r, i % 10 g10, i % 1000 g1k, i / 2 g2, 1 one, md5(i::text) m, repeat('u', 68) || md5(i::text) url, repeat('v', 68) || i surl, lpad(i::text, 9, '0') st, i::numeric / 7 n, i * interval '1s' iv, ARRAY[i / 100, i] arr, 'name ' || i u, i::float8 f, i + 1e25 big FROM generate_series(1, 100000) i;
VACUUM ANALYZE a;
-- name: presorted-large-work-mem
-- set: SET work_mem = '256MB';
SELECT * FROM a ORDER BY id OFFSET 99990;
-- name: random-large-work-mem
-- set: SET work_mem = '256MB';
SELECT * FROM a ORDER BY r, id OFFSET 99990;
-- name: distinct-on-ascending
SELECT DISTINCT ON (id) * FROM a ORDER BY id, r OFFSET 99990;
-- name: distinct-on-ascending-large-work-mem
-- set: SET work_mem = '256MB';
SELECT DISTINCT ON (id) * FROM a ORDER BY id, r OFFSET 99990;
