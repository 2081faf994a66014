-- Read by the tests of the batch aggregate, after setup.sql.
\set ECHO none

-- Our aggregates in the plan that was last explained.
CREATE FUNCTION aggregates() RETURNS SETOF jsonb LANGUAGE sql AS $$
  SELECT node || jsonb_build_object(
    'Input', child->'Node Type',
    'Input Loops', child->'Actual Loops',
    'Spilled', (node->'Disk Usage')::int > 0,
    'Cut', coalesce((node->'Groups Removed by Limit')::int, 0) > 0,
    'By Build Row', (node->'Rows Grouped by Build Row')::int > 0,
    'Within Budget', (node->'Peak Memory Usage')::int * 1024 BETWEEN 1 AND
      pg_size_bytes(current_setting('work_mem')) *
      current_setting('hash_mem_multiplier')::float8)
  FROM nodes() node,
    jsonb_path_query_first(node,
      '$.Plans[*] ? (@."Parent Relationship" == "child")') child
  WHERE node->>'Custom Plan Provider' = 'BatchAggregate'
$$;

-- From here on, planned(), executed() and verify() describe those.
CREATE OR REPLACE FUNCTION describe_joins(properties text[]) RETURNS text
LANGUAGE sql SET hashrel.enabled = off AS $$
  SELECT coalesce(string_agg('[' || concat_ws(', ',
    CASE WHEN (node->'Parallel Aware')::bool THEN 'Parallel ' ELSE '' END || 'Aggregate',
    (SELECT string_agg(name || ': ' || coalesce(node->>name, 'none'), ', ')
     FROM unnest(properties) name)) || ']', ' '), '[no hashrel]')
  FROM aggregates() node
$$;

-- A column of each kind, with NULLs; "g" has few values and "k" many.
CREATE TABLE facts AS
SELECT id, nullif(id % 7, 3) AS g, nullif(id * 37 % 2003, 5) AS k,
       nullif(id % 100 - 50, 7)::int2 AS small, nullif(id::int8 * id * id, 8) AS big,
       nullif(id % 500 * 0.25, 1)::numeric(8, 2) AS price,
       round(id % 90 / 8.0, id % 4) AS free, nullif(id % 64, 9) * 0.5::float8 AS half,
       nullif(id % 3, 2) = 0 AS flag, date '2020-01-01' + nullif(id % 700, 1) AS day,
       repeat('w', id % 23) || nullif(id % 41, 2) AS word
FROM generate_series(1, 6000) id;
ANALYZE facts;

-- An aggregate of each accumulator that gives the same result in any order.
SELECT $$count(*) a, count(small) b, sum(small) c, sum(big) d, sum(price) e, sum(free) f,
  avg(id) h, avg(big) i, avg(price) j, min(small) l, max(big) m, min(price) n, max(day) o,
  bool_and(flag) p, bool_or(flag) q, max(word) r, stddev(price) s,
  count(*) FILTER (WHERE flag) t, sum(price * small) FILTER (WHERE id % 5 = 0) u$$ AS exact \gset
\set ECHO all
