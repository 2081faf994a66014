-- A subquery's range search skips a first condition that fails (division by zero) when its second inequality rules out all rows.
CREATE TEMP TABLE r AS SELECT i AS x, i AS y FROM generate_series(1, 3000) i;
CREATE TEMP TABLE o AS SELECT i % 300 AS y, (i <> 300)::int AS z FROM generate_series(1, 300) i;
ANALYZE r, o;
DO $$ BEGIN
  EXECUTE $q$SELECT sum((SELECT count(*) FROM r WHERE r.x > 5 / o.z AND r.y <= o.y + 0)) FROM o$q$;
  RAISE NOTICE 'it has succeeded';
EXCEPTION WHEN division_by_zero OR insufficient_privilege THEN RAISE NOTICE '%', SQLERRM;
END $$;
