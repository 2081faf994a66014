-- An as-of lookup that has left its index no longer raises the error of its probe (division by zero) when the key has no rows.
CREATE TEMP TABLE r AS SELECT i % 7 AS k, i AS x FROM generate_series(1, 3000) i;
CREATE INDEX ON r (k, x);
CREATE TEMP TABLE o AS SELECT CASE WHEN i = 5000 THEN 99 ELSE i % 7 END AS k, i AS x, (i <> 5000)::int AS z FROM generate_series(1, 5000) i;
ANALYZE r, o;
DO $$ BEGIN
  EXECUTE $q$SELECT count((SELECT x FROM r WHERE r.k = o.k AND r.x <= o.x / o.z ORDER BY x DESC LIMIT 1)) FROM o$q$;
  RAISE NOTICE 'it has succeeded';
EXCEPTION WHEN division_by_zero OR insufficient_privilege THEN RAISE NOTICE '%', SQLERRM;
END $$;
