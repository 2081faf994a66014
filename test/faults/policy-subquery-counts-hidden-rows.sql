-- The calls of a policy's subquery do not tell how many hidden rows pass a costly condition.
CREATE TABLE memo AS SELECT id, (id % 3 = 1)::int AS team, CASE WHEN id % 3 = 1 THEN 'z' ELSE 'k' END AS note
FROM generate_series(1, 4500) id;
ANALYZE memo;
ALTER TABLE memo ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memo USING ((SELECT true WHERE memo.team = 0));
GRANT SELECT ON memo TO reader;
SET ROLE reader;
DO $$ DECLARE plan jsonb; BEGIN
  EXPLAIN (ANALYZE, FORMAT JSON) SELECT count(*) FROM memo WHERE note IN ('k', 'a', 'b', 'c', 'd', 'e', 'f', 'g')
    OR note IN ('h', 'i', 'j', 'l', 'm', 'n', 'o', 'p') OR note IN ('q', 'r', 's', 't', 'u', 'v', 'w', 'x') INTO plan;
  RAISE NOTICE '%', jsonb_path_query_array(plan, 'strict $.** ? (@."Parent Relationship" == "SubPlan")."Actual Loops"');
END $$;
RESET ROLE;
