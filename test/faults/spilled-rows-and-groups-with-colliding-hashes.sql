-- Rows that were set aside must go to the same buckets as their groups.
CREATE TABLE wide AS SELECT g AS id, repeat(md5(g::text), 12) AS pad FROM generate_series(1, 600) g;
ANALYZE wide;
SET hashrel.debug_collide_hashes = on;
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SET enable_sort = off;
SELECT count(*), sum(least_id), sum(n) FROM (
  SELECT min((id % 100 * id)::numeric) AS least_id, count(DISTINCT id) AS n, pad, id % 7 FROM wide GROUP BY 3, 4) g;
