-- A window's run condition stops the join early, as a LIMIT does.
SET hashrel.force = off;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE a AS SELECT i id, i % 100 g, i - 700 z, i::text s FROM generate_series(1, 20000) i;
CREATE TABLE b AS SELECT i id, i % 50 g, i % 7 v FROM generate_series(1, 20000) i;
CREATE INDEX ON b (id);
VACUUM ANALYZE a, b;
SELECT count(*) FROM (SELECT a.id, row_number() OVER () r, count(*) OVER (ROWS 1 PRECEDING) k
  FROM a JOIN b USING (id) WHERE 1000 / a.z <> 77777) s WHERE r < 5;
