-- Read by each test, so that any can run alone: a fresh schema, known
-- settings, two tables, and functions that compare hashrel with stock.
\set ECHO none
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
\pset fieldsep ' | '
\pset null NULL

LOAD 'hashrel';
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS suite CASCADE;
CREATE SCHEMA suite;
GRANT USAGE ON SCHEMA suite TO PUBLIC;
SET search_path = suite;
RESET client_min_messages;

SET hashrel.force = on;
SET jit = off;
SET work_mem = '4MB';
SET hash_mem_multiplier = 1;
SET max_parallel_workers_per_gather = 0;

-- Each has NULL keys, repeated keys, and keys that the other lacks.  Their
-- sizes differ enough for any cost model to build the small one.
CREATE TABLE large AS
SELECT id, CASE WHEN id % 50 <> 7 THEN id % 500 END AS k, id % 7 AS v
FROM generate_series(1, 6000) id;
CREATE TABLE small AS
SELECT id, CASE WHEN id % 100 <> 0 THEN 350 + id % 200 END AS k, id % 5 AS v
FROM generate_series(1, 300) id;
ANALYZE large, small;

CREATE PROCEDURE prefer_parallel_plans() LANGUAGE sql AS $$
  SET max_parallel_workers_per_gather = 2;
  SET min_parallel_table_scan_size = 0;
  SET parallel_setup_cost = 0;
  SET parallel_tuple_cost = 0;
  SET cpu_tuple_cost = 0.1;
$$;

-- The nodes of the plan that was last explained, parents first.
CREATE FUNCTION nodes() RETURNS SETOF jsonb LANGUAGE sql AS $$
  SELECT jsonb_path_query(current_setting('suite.plan')::jsonb,
                          'strict $.** ? (exists (@."Node Type"))')
$$;

-- Our nodes among them, with further properties that tuning leaves alone.
CREATE FUNCTION joins() RETURNS SETOF jsonb LANGUAGE sql AS $$
  SELECT node || jsonb_build_object(
    'Stream', children->0->'Node Type',
    'Stream Loops', children->0->'Actual Loops',
    'Partial Build', children->1->'Parallel Aware',
    'Spilled', (node->'Disk Usage')::int > 0,
    'Within Budget', (node->'Peak Memory Usage')::int * 1024 BETWEEN 1 AND
      pg_size_bytes(current_setting('work_mem')) *
      current_setting('hash_mem_multiplier')::float8 *
      CASE WHEN (node->'Parallel Aware')::bool
        THEN current_setting('max_parallel_workers_per_gather')::int + 1
        ELSE 1 END,
    'Filtered', coalesce((node->'Rows Removed by Runtime Filter')::numeric, 0) > 0)
  FROM nodes() node,
    jsonb_path_query_array(node,
      '$.Plans[*] ? (@."Parent Relationship" == "children")') children
  WHERE node->>'Custom Plan Provider' = 'BroadcastHashJoin'
$$;

CREATE FUNCTION top_join() RETURNS jsonb LANGUAGE sql AS $$
  SELECT joins() LIMIT 1
$$;

CREATE FUNCTION scan_of(table_name text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT node FROM nodes() node WHERE node->>'Relation Name' = table_name
$$;

-- "[Join Type, Name: value, ...]" for each of our nodes.
CREATE FUNCTION describe_joins(properties text[]) RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg('[' || concat_ws(', ',
    CASE WHEN (node->'Parallel Aware')::bool THEN 'Parallel ' ELSE '' END ||
      (node->>'Join Type'),
    (SELECT string_agg(name || ': ' || coalesce(node->>name, 'none'), ', ')
     FROM unnest(properties) name)) || ']', ' '), '[no hashrel]')
  FROM joins() node
$$;

CREATE FUNCTION explain_joins(options text, statement text, properties text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE format('EXPLAIN (%s, FORMAT JSON) %s', options, statement) INTO plan;
  PERFORM set_config('suite.plan', plan, false);
  RETURN describe_joins(properties);
END $$;

CREATE FUNCTION planned(statement text, VARIADIC properties text[] DEFAULT '{}')
RETURNS text LANGUAGE sql AS $$
  SELECT explain_joins('COSTS OFF', statement, properties)
$$;

CREATE FUNCTION executed(statement text, VARIADIC properties text[] DEFAULT '{}')
RETURNS text LANGUAGE sql AS $$
  SELECT explain_joins('ANALYZE, TIMING OFF', statement, properties)
$$;

CREATE FUNCTION sorted_rows(query text) RETURNS text[] LANGUAGE plpgsql
SET hashrel.enabled = off
SET max_parallel_workers_per_gather = 0
SET work_mem = '32MB' AS $$
DECLARE
  result text[];
BEGIN
  EXECUTE format('SELECT array(SELECT whole::text FROM (%s) whole ORDER BY 1)', query)
  INTO result;
  RETURN result;
END $$;

-- Compares a query's rows, as a multiset, with those that stock gives for
-- "reference".  The rows and the description come from one execution.
CREATE FUNCTION verify_against(query text, reference text,
                               VARIADIC properties text[] DEFAULT '{}')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  stock text[] := sorted_rows(reference);
  description text := executed('CREATE TEMP TABLE actual AS ' || query,
                               VARIADIC properties);
  ours text[] := sorted_rows('TABLE actual');
BEGIN
  DROP TABLE actual;
  IF ours <> stock THEN
    RETURN format('WRONG: %s rows, stock has %s %s',
                  cardinality(ours), cardinality(stock), description);
  END IF;
  RETURN format('rows as stock: %s %s', cardinality(ours), description);
END $$;

CREATE FUNCTION verify(query text, VARIADIC properties text[] DEFAULT '{}')
RETURNS text LANGUAGE sql AS $$
  SELECT verify_against(query, query, VARIADIC properties)
$$;

-- Runs a query in one of verify_plans()'s modes.  An error is an answer too.
CREATE FUNCTION run_in_mode(query text, mode text, OUT answer text[], OUT plan jsonb)
LANGUAGE plpgsql AS $$
BEGIN
  query := format('SELECT array(SELECT whole::text FROM (%s) whole)', query);
  PERFORM set_config('hashrel.enabled', (mode <> 'stock')::text, true),
          set_config('hashrel.force', (mode <> 'by cost')::text, true);
  IF mode LIKE 'parallel%' THEN
    CALL prefer_parallel_plans();
    PERFORM set_config('parallel_leader_participation', (mode = 'parallel')::text, true);
  END IF;
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  EXECUTE query INTO answer;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION
  WHEN SQLSTATE 'UNDO0' THEN NULL;  -- The settings are back as they were.
  WHEN OTHERS THEN answer := ARRAY['ERROR: ' || SQLERRM];
END $$;

CREATE TABLE verified_plans (mode text, plan jsonb);

-- Returns stock's rows, and a complaint for each kind of plan that gives others.
-- The query must define their order.
CREATE FUNCTION verify_plans(query text, in_parallel bool DEFAULT true)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  stock text[] := (run_in_mode(query, 'stock')).answer;
  mode text;
  run record;
BEGIN
  RETURN QUERY SELECT unnest(stock);
  FOREACH mode IN ARRAY '{by cost, forced, parallel, parallel without leader}'::text[] LOOP
    CONTINUE WHEN mode LIKE 'parallel%' AND NOT in_parallel;
    run := run_in_mode(query, mode);
    INSERT INTO verified_plans VALUES (mode, run.plan);
    IF run.answer <> stock THEN
      RETURN NEXT format('WRONG, %s: %s', mode, run.answer);
    END IF;
  END LOOP;
END $$;

-- Which forced modes have had verify_plans() run a node of this kind.  In the
-- parallel ones it counts only below a Gather.
CREATE FUNCTION plans_with(provider text) RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(DISTINCT mode, ', '), 'none')
  FROM verified_plans
  WHERE mode <> 'by cost' AND jsonb_path_exists(plan,
    ('strict $' ||
     CASE WHEN mode = 'forced' THEN '' ELSE '.** ? (exists (@."Workers Planned"))' END ||
     '.** ? (@."Custom Plan Provider" == $provider)')::jsonpath,
    jsonb_build_object('provider', provider))
$$;

-- One query for each join type, if "s" is streamed and "b" built.
CREATE FUNCTION join_queries(s text, b text, condition text)
RETURNS SETOF text LANGUAGE sql AS $$
  SELECT format(template, s, b, condition, 's.id, s.v, b.id AS b_id, b.v AS b_v')
  FROM unnest(ARRAY[
    'SELECT %4$s FROM %1$s s JOIN %2$s b ON %3$s',
    'SELECT %4$s FROM %1$s s LEFT JOIN %2$s b ON %3$s',
    'SELECT %4$s FROM %2$s b LEFT JOIN %1$s s ON %3$s',
    'SELECT %4$s FROM %1$s s FULL JOIN %2$s b ON %3$s',
    'SELECT * FROM %1$s s WHERE EXISTS (SELECT FROM %2$s b WHERE %3$s)',
    'SELECT * FROM %1$s s WHERE NOT EXISTS (SELECT FROM %2$s b WHERE %3$s)',
    'SELECT * FROM %2$s b WHERE EXISTS (SELECT FROM %1$s s WHERE %3$s)',
    'SELECT * FROM %2$s b WHERE NOT EXISTS (SELECT FROM %1$s s WHERE %3$s)'
  ]) template
$$;

CREATE FUNCTION verify_join_types(s text, b text, condition text,
                                  VARIADIC properties text[] DEFAULT '{}')
RETURNS SETOF text LANGUAGE sql AS $$
  SELECT verify(query, VARIADIC properties) FROM join_queries(s, b, condition) query
$$;

-- Joins on a key made from each row's integer "k" by the two expressions.
CREATE FUNCTION verify_key(stream_key text, build_key text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('CREATE TABLE s AS SELECT id, %s AS k FROM large WHERE id <= 1000',
                 stream_key);
  EXECUTE format('CREATE TABLE b AS SELECT id, %s AS k FROM small WHERE id %% 5 = 0',
                 coalesce(build_key, stream_key));
  ANALYZE s (id), b (id);
  result := verify('SELECT s.*, b.id AS b_id, b.k AS b_k FROM s JOIN b ON s.k = b.k',
                   'Hashed Relation');
  DROP TABLE s, b;
  RETURN result;
END $$;
\set ECHO all
