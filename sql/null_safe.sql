-- IS NOT DISTINCT FROM as a hash key.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- Stock has only a nested loop for these, and no FULL JOIN at all.
CREATE FUNCTION verify_null_safe(b text, condition text, reference text,
                                 VARIADIC properties text[] DEFAULT '{}')
RETURNS SETOF text LANGUAGE sql AS $$
  SELECT verify_against(query, stock_query, VARIADIC properties)
  FROM ROWS FROM (join_queries('large', b, condition), join_queries('large', b, reference))
    queries (query, stock_query)
$$;
\set same_k 'coalesce(s.k, -1) = coalesce(b.k, -1)'

SELECT verify_null_safe('small', 's.k IS NOT DISTINCT FROM b.k', :'same_k');
SELECT verify_null_safe('small', 's.k = b.k OR (s.k IS NULL AND b.k IS NULL)', :'same_k');

-- Beside an ordinary key, whose NULLs still match nothing, and beside another.
SELECT verify_null_safe('small', 's.k IS NOT DISTINCT FROM b.k AND nullif(s.v, 1) = nullif(b.v, 1)',
  :'same_k' || ' AND nullif(s.v, 1) = nullif(b.v, 1)');
SELECT verify_null_safe('small', '(s.k IS NOT DISTINCT FROM b.k) AND
  (nullif(s.v, 0) IS NOT DISTINCT FROM nullif(b.v, 0))', :'same_k' || ' AND s.v = b.v');

-- NULL is not zero or the empty string, in any kind of relation.
SELECT key, verify(format('SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON %s IS NOT DISTINCT FROM %s WHERE b.id %% 50 = 0', format(key, 's.k'), format(key, 'b.k')))
FROM unnest(ARRAY['%s - 400', '(%s - 400) * 1000000000000', $$repeat('x', abs(%s - 400))$$,
  '(%s - 400)::numeric']) key;

-- The other spelling in any order, and conditions that only resemble it.
SELECT condition, verify('SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON b.id % 50 = 0 AND (' || condition || ')') FROM unnest(ARRAY[
  '(b.k IS NULL AND s.k IS NULL) OR b.k = s.k',
  's.k = b.k OR (s.k IS NULL AND b.v IS NULL)',
  's.k = b.k OR (s.k IS NULL AND b.k IS NOT NULL)',
  's.k = b.k OR s.k IS NULL']) condition;

-- Unforced, and above the threshold.
RESET hashrel.force;
SET hashrel.broadcast_threshold = 0;
SELECT planned('SELECT * FROM large s JOIN small b ON s.k IS NOT DISTINCT FROM b.k', 'Hash Cond');
SET hashrel.enabled = off;
SELECT * FROM large s FULL JOIN small b ON s.k IS NOT DISTINCT FROM b.k;
RESET hashrel.enabled;

-- Spilled, and in parallel.
SET hashrel.force = on;
CREATE TABLE wide AS SELECT id, k, repeat('x', 1000) || id AS v FROM small;
ANALYZE wide;
SET work_mem = '64kB';
SELECT verify_null_safe('(SELECT * FROM wide WHERE id % 1 = 0)',
  's.k IS NOT DISTINCT FROM b.k AND length(b.v) % 7 <> s.v',
  :'same_k' || ' AND length(b.v) % 7 <> s.v', 'Spilled');
CALL prefer_parallel_plans();
SELECT verify_null_safe('small', 's.k IS NOT DISTINCT FROM b.k', :'same_k');
