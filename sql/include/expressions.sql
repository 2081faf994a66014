-- Compares a batch expression with core's, value by value and error by error.
\set ECHO none
CREATE TABLE one AS SELECT 1 AS k;
ANALYZE one;

-- Makes a table with a row for each pair of values, in columns "a" and "b".
CREATE PROCEDURE make_pairs(name text, a_type text, a_values text[],
                            b_type text DEFAULT NULL, b_values text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE %I AS SELECT row_number() OVER ()::int AS id, 1 AS k,
    a::%s AS a, b::%s AS b FROM unnest($1) a, unnest($2) b', name, a_type,
    coalesce(b_type, a_type))
  USING a_values || NULL::text, coalesce(b_values, a_values) || NULL::text;
  EXECUTE format('ANALYZE %I (id, k)', name);
END $$;

-- The rows on which core succeeds are evaluated together, as one batch.  Each of
-- the others must then raise core's error, in a batch with those that succeed.
-- Returns the numbers of values and errors, or the first difference.
CREATE FUNCTION check_expression(pairs regclass, expression text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  query text := format('SELECT array(SELECT coalesce(s.value::text, ''NULL'')
    FROM (SELECT %s AS value, id, k FROM %s WHERE id = ANY ($1) OFFSET 0) s
    JOIN one USING (k) ORDER BY s.id)', expression, pairs);
  good int[];
  stock text[];
  ours text[];
  failure record;
  nfailures int := 0;
BEGIN
  EXECUTE format('CREATE OR REPLACE FUNCTION outcomes(OUT n int, OUT value text, OUT error text)
    RETURNS SETOF record LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $f$
    DECLARE a %1$s.a%%TYPE; b %1$s.b%%TYPE;
    BEGIN
      FOR n, a, b IN SELECT id, p.a, p.b FROM %1$s p LOOP
        BEGIN
          value := coalesce((%2$s)::text, ''NULL''); error := NULL;
        EXCEPTION WHEN OTHERS THEN error := SQLERRM;
        END;
        RETURN NEXT;
      END LOOP;
    END $f$', pairs, expression);
  SELECT array_agg(n), array_agg(value) INTO good, stock FROM outcomes() WHERE error IS NULL;
  IF planned(replace(query, '$1', quote_literal(good))) <> '[Inner]' OR
     EXISTS (SELECT FROM nodes() node WHERE node->>'Node Type' = 'Subquery Scan') THEN
    RETURN 'WRONG: the scan is not in a pipeline';
  END IF;
  EXECUTE query INTO ours USING good;
  IF ours IS DISTINCT FROM stock THEN
    RETURN (SELECT format('WRONG: row %s is %s, stock has %s', good[i], ours[i], stock[i])
            FROM generate_subscripts(good, 1) i WHERE ours[i] IS DISTINCT FROM stock[i] LIMIT 1);
  END IF;

  FOR failure IN SELECT * FROM outcomes() WHERE error IS NOT NULL LOOP
    BEGIN
      EXECUTE query USING good[1:2] || failure.n;
      RETURN format('WRONG: row %s should fail', failure.n);
    EXCEPTION WHEN OTHERS THEN
      IF SQLERRM <> failure.error THEN
        RETURN format('WRONG: row %s fails with "%s"', failure.n, SQLERRM);
      END IF;
    END;
    nfailures := nfailures + 1;
  END LOOP;
  RETURN format('%s values, %s errors', cardinality(good), nfailures);
END $$;

CREATE FUNCTION check_expressions(pairs regclass, VARIADIC expressions text[])
RETURNS TABLE (expression text, result text) LANGUAGE sql AS $$
  SELECT expression, check_expression(pairs, expression) FROM unnest(expressions) expression
$$;

-- The same where the numbers differ between versions: it prints only differences.
CREATE FUNCTION check_quietly(pairs regclass, VARIADIC expressions text[])
RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(expression || ': ' || result, E'\n')
                    FILTER (WHERE result !~ '^[1-9]\d* values' IS NOT FALSE),
                  count(*) || ' expressions as stock')
  FROM check_expressions(pairs, VARIADIC expressions)
$$;
\set ECHO all
