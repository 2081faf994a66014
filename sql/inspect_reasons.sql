-- hashrel_explain(): why a join was or was not taken.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS hashrel;
CREATE SCHEMA inspect_reasons;
SET search_path = inspect_reasons, public;
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/explained.sql
SET max_parallel_workers_per_gather = 0;

CREATE TABLE fact AS SELECT i AS id, i % 1000 AS k FROM generate_series(1, 20000) i;
CREATE TABLE dim AS SELECT i AS k, i % 10 AS v FROM generate_series(0, 999) i;
CREATE TABLE tiny AS SELECT i AS v FROM generate_series(1, 3) i;
CREATE UNIQUE INDEX ON fact (id);
CREATE UNIQUE INDEX ON dim (k);
ANALYZE fact, dim, tiny;

-- Estimates vary with the server's version.
CREATE FUNCTION why(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT concat_ws(' | ', relations, method, taken,
                   regexp_replace(reason, '\d+\.\d\d|(?<=at )\d+ \w+', 'N', 'g'), setting)
  FROM explained_joins(query)
$$;
CREATE FUNCTION total_cost(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan -> 0 -> 'Plan' ->> 'Total Cost';
END $$;
\set plain '''SELECT * FROM fact JOIN dim USING (k)'''
SAVEPOINT defaults;

SELECT why(:plain);

-- The costs are those of EXPLAIN, with hashrel and without.
SELECT costs[1] = total_cost(:plain)::text AS agrees, costs[2] AS stock_cost
FROM explained_joins(:plain), regexp_match(reason, '([\d.]+), .* ([\d.]+)') costs \gset
SET hashrel.enabled = off;
SELECT :'agrees', :stock_cost = total_cost(:plain);
ROLLBACK TO defaults;
SELECT why('SELECT * FROM fact FULL JOIN dim ON fact.k IS NOT DISTINCT FROM dim.k');

-- Settings that stand in the way.
SET hashrel.enabled = off;
SELECT why(:plain);
SELECT why('SELECT * FROM fact WHERE k NOT IN (SELECT v FROM dim)');
ROLLBACK TO defaults;
SET enable_hashjoin = off;
SELECT taken, reason, setting FROM explained_joins(:plain);
ROLLBACK TO defaults;
SET hashrel.broadcast_threshold = '1kB';
SELECT why(:plain);
SET hashrel.force = on;
SELECT why(:plain);
ROLLBACK TO defaults;
SET compute_query_id = on;
CREATE FUNCTION exclude(query text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || query INTO plan;
  PERFORM set_config('hashrel.excluded_query_ids', plan -> 0 ->> 'Query Identifier', true);
END $$;
SELECT exclude(:plain);
SELECT taken, replace(reason, current_setting(setting), 'N'), setting FROM explained_joins(:plain);
ROLLBACK TO defaults;

-- Joins that do not qualify.
SELECT why('SELECT * FROM fact JOIN dim USING (k) WHERE k = 5');
SELECT why('SELECT * FROM fact JOIN tiny ON fact.id <> tiny.v WHERE k = 5 AND v = 2');
SELECT why('SELECT * FROM dim JOIN tiny ON dim.v <> tiny.v');
SELECT why('DELETE FROM fact USING (TABLE dim UNION ALL TABLE dim) d WHERE fact.k = d.k');
SELECT why('SELECT * FROM tiny, LATERAL generate_series(1, tiny.v) g WHERE g = tiny.v');

-- Another order of these tables has a key, but the plan's upper join has none.
SELECT why('SELECT * FROM fact JOIN dim USING (k) JOIN tiny ON dim.v <> tiny.v
            WHERE fact.id = 7');

-- Forcing is not suggested for a lookup by a unique key.
SELECT why('SELECT * FROM fact JOIN dim USING (k) WHERE fact.id = 7');
SELECT why('SELECT * FROM fact a JOIN fact b ON b.id = a.k JOIN dim ON dim.k = b.k
            WHERE a.id = 7 LIMIT 1');

-- Costlier: the second figure is EXPLAIN's.
\set lookup '''SELECT * FROM tiny JOIN fact ON fact.id = tiny.v'''
SELECT why(:lookup);
SELECT costs[1]::numeric > costs[2]::numeric, costs[2]::numeric = total_cost(:lookup)
FROM explained_joins(:lookup), regexp_match(reason, '([\d.]+) against ([\d.]+)') costs;

-- An expensive output column does not make the chosen join look the costlier.
CREATE FUNCTION dear(k int) RETURNS int LANGUAGE plpgsql COST 1000000 AS 'BEGIN RETURN k; END';
SELECT why('SELECT dear(v) FROM tiny JOIN fact ON fact.id = tiny.v');

-- Cheaper, but passed over.
SELECT why('SELECT * FROM fact JOIN dim USING (k) ORDER BY fact.id LIMIT 5');
SELECT why('SELECT * FROM fact a JOIN fact b ON a.k = b.id LIMIT 1');

-- Parameterized by the outer join's other side.
SET enable_mergejoin = off;
SELECT why('SELECT * FROM tiny LEFT JOIN (fact a JOIN fact b ON a.k = b.id) ON a.id = tiny.v');
RESET enable_mergejoin;

-- Before 17 the hook does not hear of a join with a condition without columns.
SELECT CASE WHEN current_setting('server_version_num')::int >= 170000 THEN taken
            ELSE reason LIKE '%condition without columns' END
FROM explained_joins(:plain || ' WHERE now() IS NOT NULL');

-- NOT IN.
SELECT why('SELECT * FROM fact WHERE k NOT IN (SELECT v FROM dim)');
SELECT why('SELECT * FROM fact WHERE id = 1 OR k NOT IN (SELECT v FROM dim)');
SELECT why('SELECT * FROM fact WHERE k <> ALL (SELECT v FROM dim WHERE random() < 2)');
SELECT why('SELECT * FROM fact WHERE (k, 1 / id) <> ALL (SELECT v, k FROM dim)');
SELECT why('SELECT * FROM fact WHERE k NOT IN (SELECT v FROM dim WHERE v <> fact.id)');
SELECT why('DECLARE c CURSOR FOR SELECT * FROM fact WHERE k NOT IN (SELECT v FROM dim)');
SELECT why('SELECT k <> ALL (SELECT v FROM dim) FROM fact');
SELECT why('SELECT k IN (SELECT v FROM dim) FROM fact');
SELECT why('SELECT (SELECT sum(k) FROM dim WHERE v = id) FROM fact');
SELECT why('SELECT (SELECT sum(k) FROM dim WHERE v <> id) FROM fact');
SELECT why('SELECT ARRAY(SELECT k FROM dim WHERE v <> id) FROM fact');
SELECT why('SELECT (SELECT max(k + random()) FROM dim WHERE v <> id) FROM fact');
SELECT why('SELECT (SELECT k + 1) FROM fact');
SELECT why('SELECT * FROM fact f JOIN dim d ON f.k = d.v OR f.id = d.k');
SET hashrel.enable_subqueries = off;
SELECT why('SELECT * FROM fact WHERE k NOT IN (SELECT v FROM dim)');
RESET hashrel.enable_subqueries;
SELECT why('DELETE FROM fact WHERE k NOT IN (SELECT v FROM dim)');
SELECT why('SELECT * FROM fact WHERE k > ALL (SELECT v FROM dim)');

-- Under Gather.
SET max_parallel_workers_per_gather = 1;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT why(:plain);
ROLLBACK;
