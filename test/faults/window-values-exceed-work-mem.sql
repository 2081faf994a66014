-- lag(), lead() and first_value() copy a large default or constant for each of a batch's 1,024 rows, charged to no budget.
CREATE TEMP TABLE t AS SELECT i AS id, i % 5000 AS k, i::text AS s FROM generate_series(1, 10000) i;
ANALYZE t;
SELECT sum(octet_length(x)) FROM (SELECT lag(s, 1, repeat('x', 200000)) OVER (PARTITION BY id ORDER BY k) x FROM t) q;
SELECT 'peak under 100 MB', substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int < 100 * 1024;
