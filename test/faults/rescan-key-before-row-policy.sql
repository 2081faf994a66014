-- EXPLAIN ANALYZE of a correlated subquery does not tell whether rows that a policy hides match a LIKE.
CREATE TABLE note AS SELECT 1 AS k, 'someone else'::name AS owner, 'secret' AS body FROM generate_series(1,2000);
CREATE TABLE o AS SELECT generate_series(1,100) AS k;
ANALYZE note, o;
ALTER TABLE note ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON note USING (owner = current_user);
GRANT SELECT ON note, o TO reader;
CREATE FUNCTION memory(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
  RETURN jsonb_path_query_array(plan, 'strict $.**."Peak Memory Usage"');
END $$;
SET max_parallel_workers_per_gather = 0;
SET ROLE reader;
SELECT 'hidden rows make no difference', count(DISTINCT memory(format(
  'SELECT (SELECT count(*) FROM note WHERE note.k = o.k AND CASE WHEN body LIKE %L THEN 1 END = o.k) FROM o', pattern))) = 1
FROM unnest(ARRAY['sec%', 'sed%']) pattern;
RESET ROLE;
