-- Read by the tests of sorts, windows and set operations, after setup.sql.
\set ECHO none

-- A column of each kind, with NULLs and repeats; "g" has few values and "k" many.
CREATE TABLE items AS
SELECT id, nullif(id % 7, 3) AS g, nullif(id * 37 % 1009, 5) AS k,
       nullif((hashint4(id) % 50)::int8 << 57, 0) AS big,
       nullif(hashint4(id) % 500 * 0.25, 1)::numeric(8, 2) AS price,
       nullif(hashint4(id) % 64, 9) * 0.5::float8 AS half,
       timestamptz '2020-01-01' + nullif(hashint4(id) % 700, 1) * interval '1 hour' AS at,
       repeat('w', id % 23) || nullif(id % 41, 2) AS word,
       md5((id % 300)::text)::uuid AS token, ARRAY[id % 5, id % 3] AS pair,
       id % 11 * interval '1 day' AS span
FROM generate_series(1, 3000) id;
ANALYZE items;

CREATE FUNCTION ran(provider text) RETURNS SETOF jsonb LANGUAGE sql AS $$
  SELECT node FROM nodes() node
  WHERE node->>'Custom Plan Provider' = provider AND (node->'Actual Loops')::int > 0
$$;

-- A query's rows in their order, or its error, and what became of our node.
CREATE FUNCTION run_ordered(query text, provider text, mode text,
                            OUT answer text[], OUT outcome text)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('hashrel.enabled', (mode <> 'stock')::text, true);
  IF mode ~ 'spilled' THEN
    PERFORM set_config('work_mem', '64kB', true);
  END IF;
  IF mode ~ 'parallel' THEN
    CALL prefer_parallel_plans();
    PERFORM set_config('parallel_leader_participation', (mode ~ 'spilled')::text, true);
  END IF;
  PERFORM executed('CREATE TEMP TABLE actual AS SELECT whole::text FROM (' || query || ') whole');
  answer := array(TABLE actual);
  outcome := CASE WHEN EXISTS (SELECT FROM ran(provider)) THEN 'ran' ELSE 'declined' END;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION
  WHEN SQLSTATE 'UNDO0' THEN NULL;  -- The settings are back as they were.
  WHEN OTHERS THEN answer := ARRAY[SQLERRM]; outcome := SQLERRM;
END $$;

-- Compares a query's rows, and their order, with stock's: in memory and on disk,
-- alone and in workers.  The query must define that order.
CREATE FUNCTION verify_order(query text, provider text DEFAULT 'BatchSort')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  stock text[] := (run_ordered(query, provider, 'stock')).answer;
  outcome text;
  mode text;
  run record;
BEGIN
  FOREACH mode IN ARRAY '{serial, spilled, parallel, parallel spilled}'::text[] LOOP
    run := run_ordered(query, provider, mode);
    outcome := coalesce(outcome, run.outcome);
    IF run.answer <> stock THEN
      RETURN format('WRONG, %s: %s rows, stock has %s; %s', mode,
                    cardinality(run.answer), cardinality(stock), run.outcome);
    END IF;
  END LOOP;
  RETURN format('%s rows as stock, %s', cardinality(stock), outcome);
END $$;

-- Some properties of each node of one kind, in one run with the current settings.
CREATE FUNCTION properties(query text, provider text, VARIADIC names text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  verdict text := split_part(verify(query), ' [', 1);
BEGIN
  RETURN verdict || coalesce(' ' || (
    SELECT string_agg('[' || (SELECT string_agg(name || ': ' || coalesce(shown->>name, 'none'), ', ')
                              FROM unnest(names) name) || ']', ' ')
    FROM ran(provider) node, LATERAL (SELECT node || jsonb_build_object(
      'Spilled', (node->'Disk Usage')::int > 0,
      'Cut', (node->'Rows Removed by Limit')::int > 0,
      'Filtered', (node->'Rows Removed by Runtime Filter')::numeric > 0,
      'Within Budget', (node->'Peak Memory Usage')::int * 1024 <=
        1.2 * pg_size_bytes(current_setting('work_mem'))) AS shown) more), ' [none]');
END $$;
\set ECHO all
