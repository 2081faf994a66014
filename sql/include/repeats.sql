-- Read after setup.sql by the tests of SubqueryCache and HashedRescan.
\set ECHO none

-- What those nodes did in the plan that was last explained.
CREATE FUNCTION describe_repeats() RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(CASE node->>'Custom Plan Provider'
    WHEN 'SubqueryCache' THEN
      format('[cache: %s hits, %s misses]', node->>'Cache Hits', node->>'Cache Misses')
    ELSE
      CASE WHEN (node->'Disk Usage')::int > 0 THEN '[hashed on disk]'
           WHEN (node->'Hashed Searches')::int > 0 THEN '[hashed]'
           ELSE '[not hashed]' END
    END, ' '), '[left alone]')
  FROM nodes() node
  WHERE node->>'Custom Plan Provider' IN ('SubqueryCache', 'HashedRescan')
$$;

-- Like verify(), but describes those nodes.  An error is an answer too.
CREATE FUNCTION verify_repeats(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  stock_error text;
BEGIN
  RETURN split_part(verify(query), ' [', 1) || ' ' || describe_repeats();
EXCEPTION WHEN OTHERS THEN
  stock_error := (run_in_mode(query, 'stock')).answer[1];
  RETURN CASE WHEN stock_error = 'ERROR: ' || SQLERRM
              AND stock_error = (run_in_mode(query, 'forced')).answer[1]
    THEN 'as stock, ' || stock_error ELSE 'WRONG: ' || SQLERRM END;
END $$;

-- Outer rows: 40 keys, of which "small" has 30, and NULL.
CREATE TABLE o AS
SELECT id, CASE WHEN id % 41 <> 0 THEN 340 + id % 40 END AS k, id % 3 AS v
FROM generate_series(1, 200) id;
ANALYZE o;

CREATE SEQUENCE calls;
CREATE FUNCTION called(int) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  RETURN nextval('calls') > 0;
END $$;
\set ECHO all
