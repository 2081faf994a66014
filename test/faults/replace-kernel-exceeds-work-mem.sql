-- The replace() kernel keeps a whole batch of results, each up to 4 MB.
CREATE TEMP TABLE t AS SELECT repeat('a', 100) AS x FROM generate_series(1, 3000);
ANALYZE t;
SELECT sum(length(replace(x, 'a', repeat('b', 2000)))) FROM t;
SELECT 'peak under 100 MB', substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int < 100 * 1024;
