-- A window's sum of long numerics keeps thousands of states and results per batch, charged to no budget.
CREATE TEMP TABLE t AS SELECT i AS id, CASE WHEN i % 2 = 0 THEN 1e100000 ELSE 1 END AS w FROM generate_series(1, 3000) i;
ANALYZE t;
SELECT count(z) FROM (SELECT sum(w) OVER (ORDER BY id ROWS 3 PRECEDING) z FROM t) s;
SELECT 'peak under 100 MB', substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int < 100 * 1024;
