-- The top n groups for several n. Workers sort with the bound of the Gather Merge's
-- first run, so a later, larger LIMIT gets too few groups.
CREATE UNLOGGED TABLE sale AS SELECT g % 500 AS customer, g % 7 AS qty FROM generate_series(1, 40000) g;
ANALYZE sale;
SET parallel_setup_cost = 50; SET min_parallel_table_scan_size = '256kB';
SET parallel_leader_participation = off;
SELECT n, count(*), sum(total)
FROM (VALUES (10), (100), (400)) wanted(n),
     LATERAL (SELECT customer, count(DISTINCT qty), sum(qty) AS total FROM sale GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT n) top
GROUP BY 1 ORDER BY 1;
