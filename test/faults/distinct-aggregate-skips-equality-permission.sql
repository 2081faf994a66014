-- DISTINCT on several arguments does not check EXECUTE on their equality function, as stock does.
BEGIN;
CREATE TABLE dt AS SELECT i % 2 AS g, (i % 3)::text AS x FROM generate_series(1, 5000) i;
ANALYZE dt;
GRANT SELECT ON dt TO reader;
REVOKE EXECUTE ON FUNCTION texteq FROM PUBLIC;
SET LOCAL ROLE reader;
DO $$ BEGIN
  EXECUTE $q$SELECT g, string_agg(DISTINCT x, ',') FROM dt GROUP BY g ORDER BY g$q$;
  RAISE NOTICE 'it has succeeded';
EXCEPTION WHEN division_by_zero OR insufficient_privilege THEN RAISE NOTICE '%', SQLERRM;
END $$;
ROLLBACK;
