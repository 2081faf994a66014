-- EXECUTE runs the cached generic plan: it neither folds parameters nor calls immutable functions again.
CREATE TABLE v AS SELECT g AS n, g % 10 AS k FROM generate_series(1, 20000) g;
CREATE TABLE d AS SELECT generate_series(0, 9) AS k;
ANALYZE v, d;
SET plan_cache_mode = force_generic_plan;
PREPARE p(int) AS SELECT n, CASE WHEN k > 100 THEN 1 / $1 END FROM v WHERE n NOT IN (SELECT n + 1 FROM v);
EXECUTE p(0);
CREATE FUNCTION loud() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'planned'; RETURN 1; END $$;
PREPARE q AS SELECT n, loud() FROM v WHERE n NOT IN (SELECT n + 1 FROM v);
EXECUTE q;
EXECUTE q;
