-- One relation for all participants, however many turn up.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CALL prefer_parallel_plans();
CREATE FUNCTION workers_launched() RETURNS int LANGUAGE sql RETURN
  (SELECT sum((node->'Workers Launched')::int) FROM nodes() node);

-- Built by all from a partial scan, or by one that is elected.
SELECT verify_join_types('large', 'small', 's.k = b.k', 'Partial Build', 'Builds', 'Build Rows');
SET enable_parallel_hash = off;
SELECT verify_join_types('large', 'small', 's.k = b.k', 'Partial Build', 'Builds', 'Build Rows');
RESET enable_parallel_hash;

-- With the leader idle, all rows and all counts come from the workers.
SET parallel_leader_participation = off;
SELECT verify_join_types('large', 'small', 's.k::text = b.k::text AND s.v > b.v',
  'Hashed Relation', 'Builds', 'Build Rows');
SELECT workers_launched() > 0;
SELECT verify($$SELECT s.id FROM large s LEFT JOIN small b ON s.k = b.k AND s.v > b.v$$);
-- These are rounded means of the participants' counts.
SELECT abs((node->'Rows Removed by Join Filter')::numeric * (node->'Actual Loops')::int -
  (SELECT count(*) FROM large s JOIN small b ON s.k = b.k AND s.v <= b.v)) <= 2
FROM joins() node;
SET parallel_tuple_cost = 10;
SET cpu_tuple_cost = 1;
SELECT verify($$SELECT sum(s.id) FROM large s JOIN small b ON s.k = b.k
  JOIN small c ON s.v = c.id$$, 'Builds', 'Filtered');
CALL prefer_parallel_plans();
SELECT verify_join_types('large', '(SELECT * FROM small WHERE id < 0)', 's.k = b.k');
RESET parallel_leader_participation;

-- No worker is to be had.
SET max_parallel_workers = 0;
SELECT verify_join_types('large', 'small', 's.k = b.k', 'Builds');
SELECT workers_launched();
RESET max_parallel_workers;

-- SELECT INTO runs a parallel plan without any shared memory.
CREATE FUNCTION count_into(query text) RETURNS int8 LANGUAGE plpgsql AS $outer$
BEGIN
  EXECUTE format($$DO 'DECLARE n int8; BEGIN
    SELECT count(*) INTO n FROM (%s) q;
    PERFORM set_config(''suite.count'', n::text, true); END'$$, query);
  RETURN current_setting('suite.count');
END $outer$;
SELECT count_into(query), cardinality(sorted_rows(query)),
  planned(format('SELECT count(*) FROM (%s) q', query))
FROM join_queries('large', 'small', 's.k = b.k') query;

-- Each rescan of the Gather starts the join afresh.
SET enable_material = off;
SELECT verify(format('SELECT * FROM (SELECT count(*), sum(v) FROM (%s) q) totals
  RIGHT JOIN (VALUES (1), (2), (3)) runs (n) ON true', query), 'Builds')
FROM join_queries('large', 'small', 's.k = b.k') query;
RESET enable_material;

-- A LIMIT stops the participants wherever they are.
SELECT verify(format('SELECT count(*) FROM (%s LIMIT 1000) q', query))
FROM join_queries('large', 'small', 's.k = b.k') query LIMIT 4;
