-- Wide rows and little memory make for many merge passes.
CREATE TABLE w AS SELECT i id, hashint4(i) r, repeat(md5(i::text), 50) p, repeat('x', 200) || i cp FROM generate_series(1, 30000) i;
VACUUM ANALYZE w;
-- name: small-work-mem
-- set: SET work_mem = '64kB';
SELECT count(p), count(cp) FROM (SELECT * FROM w ORDER BY r OFFSET 0) s;
