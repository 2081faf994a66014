-- stddev() and variance() of integers call a function in their argument three times for each row.
CREATE TEMP TABLE t AS SELECT i AS a FROM generate_series(1, 5000) i;
ANALYZE t;
CREATE FUNCTION pg_temp.f(int) RETURNS int LANGUAGE plpgsql STABLE AS $$BEGIN IF $1 = 77 THEN RAISE NOTICE 'called'; END IF; RETURN $1; END$$;
SELECT stddev(pg_temp.f(a)) FROM t;
