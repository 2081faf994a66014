-- Percentiles with an array of fractions are built for up to 1,024 groups at once, charged to no budget.
CREATE TEMP TABLE t AS SELECT i AS id, i % 5000 AS k, i::text AS s FROM generate_series(1, 10000) i;
ANALYZE t;
SELECT sum(cardinality(x)) FROM (SELECT percentile_disc(array_fill(0.5::float8, ARRAY[1000])) WITHIN GROUP (ORDER BY repeat(s, 20)) x FROM t WHERE id < 2500 GROUP BY k) q;
SELECT 'peak under 100 MB', substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int < 100 * 1024;
