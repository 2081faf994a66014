-- A scan that is read in part tells of no hidden row beyond the last that it returns.
CREATE TABLE secret AS SELECT g AS id, g % 10 AS k, 0 AS team FROM generate_series(1, 50000) g;
CREATE TABLE other AS SELECT generate_series(1, 1000) AS id;
ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON secret USING (EXISTS (SELECT WHERE team = 0 OFFSET 0));
GRANT SELECT ON secret, other TO reader;
ANALYZE secret, other;
CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE 'EXPLAIN ANALYZE ' || query;
END $$;
RESET hashrel.force; SET max_parallel_workers_per_gather = 0; SET enable_nestloop = off;
SET ROLE reader;
SELECT trim(line) FROM plan_of('SELECT count(*) FROM secret s JOIN other o USING (id) WHERE k > 5 AND o.id * 2 < 0') line
WHERE line LIKE '%Removed by Filter%' ORDER BY 1;
