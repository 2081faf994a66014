-- The planner crashed where hashrel's parallel aggregate tied with every path of PostgreSQL's.
CREATE TABLE a AS SELECT g % 50 AS k FROM generate_series(1, 20000) g;
CREATE TABLE b AS SELECT g AS k FROM generate_series(1, 200000) g;
ANALYZE a, b;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET enable_gathermerge = off;
SET min_parallel_table_scan_size = 0;
SELECT count(*), sum(n) FROM (
  SELECT k, count(*) AS n FROM a GROUP BY k
  HAVING CASE WHEN k > 47 THEN (SELECT count(*) FROM b WHERE b.k % 7 = a.k) END IS NULL) g;
SELECT k, count(*) FROM a GROUP BY k
HAVING CASE WHEN k > 47 THEN (SELECT count(*) FROM b WHERE b.k % 7 = a.k) END = 0 AND k = 48;
