-- The node in EXPLAIN, in all four formats.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

\set join 'SELECT s.id FROM large s LEFT JOIN small b ON s.k = b.k AND s.v > b.v WHERE coalesce(b.v, 0) < 3'
EXPLAIN (COSTS OFF) :join;
EXPLAIN (COSTS OFF, VERBOSE) SELECT k FROM large s JOIN small b USING (k);

-- The lines of the top node, less what varies by run or by server version.
CREATE FUNCTION top_node(options text, query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  output text;
  line text;
BEGIN
  FOR output IN EXECUTE format('EXPLAIN (COSTS OFF, BUFFERS OFF, %s) %s', options, query) LOOP
    FOREACH line IN ARRAY string_to_array(output, E'\n') LOOP
      IF line ~ '->|Plans' THEN
        RETURN;
      END IF;
      CONTINUE WHEN line ~ 'Disabled';
      line := regexp_replace(line, '\.00\M(?!\d)', '');
      RETURN NEXT CASE WHEN line ~* 'Size|Memory|Time'
        THEN regexp_replace(line, '\d[\d.]*', 'N', 'g') ELSE line END;
    END LOOP;
  END LOOP;
END $$;
SELECT top_node('ANALYZE, TIMING OFF', :'join');
SELECT top_node('ANALYZE, TIMING OFF, FORMAT JSON', :'join');
SELECT top_node('ANALYZE, TIMING OFF, FORMAT YAML', :'join');
SELECT top_node('ANALYZE, TIMING OFF, FORMAT XML', :'join');

-- The counts above, from stock.
SET hashrel.enabled = off;
SELECT count(*) FILTER (WHERE s.v <= b.v), count(*) FILTER (WHERE s.v > b.v AND b.v >= 3)
FROM large s JOIN small b USING (k);
RESET hashrel.enabled;

-- Build time is shown only with timing on.
SELECT line FROM top_node('ANALYZE', :'join') line WHERE line ~ 'Build Time';

-- A node that never ran has nothing to add.
SELECT executed(:'join' || ' LIMIT 0', 'Actual Loops', 'Builds', 'Hashed Relation');

CALL prefer_parallel_plans();
EXPLAIN (COSTS OFF) SELECT s.id FROM large s JOIN small b ON s.k = b.k AND s.v + 1 = b.v;

-- EXPLAIN could not name the fields of a record that passes through the node.
SELECT explain_joins('VERBOSE', $$SELECT (s.pair).x FROM
  (SELECT k, information_schema._pg_expandarray(ARRAY[id]) AS pair FROM large) s
  JOIN small b USING (k)$$, '{}');
