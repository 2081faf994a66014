-- An ordered aggregate holds the states of up to 1,024 groups at once, whatever their size; stock holds one.
CREATE TEMP TABLE t AS SELECT i AS id, i % 10 AS h FROM generate_series(1, 2500) i;
ANALYZE t;
CREATE FUNCTION pg_temp.step(s text, v int) RETURNS text LANGUAGE sql IMMUTABLE AS $$SELECT coalesce(s, repeat('x', 300000))$$;
CREATE AGGREGATE pg_temp.sketch(int) (sfunc = pg_temp.step, stype = text, finalfunc = length);
SELECT sum(z) FROM (SELECT pg_temp.sketch(h ORDER BY h) z FROM t GROUP BY id) s;
SELECT 'peak under 100 MB', substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int < 100 * 1024;
