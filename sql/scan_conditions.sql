-- Scan conditions that are tested on a whole batch.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE facts AS
SELECT id, id % 40 AS k, n::int2 AS i2, n::text AS t, n::int4 AS i4, n * 10000000000 AS i8,
  n % 2 = 0 AS flag, date '2000-01-01' + n AS d, n::char(4) AS c, n / 4.0 AS num,
  timestamp '2000-01-01' + n * interval '12 hours' AS ts, nullif(n, 9) / 2::float8 AS f,
  md5(n::text)::uuid AS u
FROM generate_series(1, 1050) id, nullif(id % 21 - 10, -10) n;
CREATE TABLE keys AS SELECT generate_series(1, 20) AS k;
ANALYZE facts, keys;
CREATE FUNCTION filtered(condition text) RETURNS text LANGUAGE sql RETURN
  'SELECT id FROM facts JOIN keys USING (k) WHERE ' || condition;

-- Each comparison, with the column on either side.
SELECT left_side, right_side, verify(string_agg(format('SELECT %L AS operator, id FROM (%s) q',
  operator, filtered(concat_ws(' ', left_side, operator, right_side))), ' UNION ALL '))
FROM (VALUES ('i2', '3'), ('-3', 'i4'), ('i8', '-30000000000'), ('i2', '65539'),
    ('i8', '9223372036854775807'), ('i8', '(-9223372036854775808)'), ('i4', 'k'),
    ('d', $$'1999-12-30'$$), ('d', $$timestamp '2000-01-02 12:00'$$),
    ($$'2000-01-02'$$, 'ts'), ('ts', 'd'), ('ts', $$'infinity'$$),
    ('num', '0.50'), ('0.5', 'f'), ('t', $$'3'$$), ('c', $$'3 '$$)
  ) operands (left_side, right_side),
  unnest('{<,<=,=,<>,>=,>}'::text[]) operator
GROUP BY 1, 2 ORDER BY 1, 2;

SELECT condition, verify(filtered(condition)) FROM unnest(ARRAY[
  'i4 BETWEEN -2 AND 5',
  'i4 IS NULL',
  't IS NOT NULL',
  'flag',
  'NOT flag',
  'flag IS NOT TRUE',
  'i2 IN (5, -1, 5, 70000)',
  'i4 IN (1, NULL)',
  'i4 NOT IN (1, 2)',
  'i4 NOT IN (1, NULL)',
  $$i4 = ANY ('{}')$$,
  $$i4 <> ALL ('{}')$$,
  $$i4 <> ANY ('{1,2}')$$,
  $$i4 = ALL ('{1,1}')$$,
  $$i4 < ANY ('{{1,2},{3,4}}')$$,
  $$d IN ('2000-01-01', '1999-12-31')$$,
  $$t IN ('1', '-1', '10', '', '2 ')$$,
  $$t NOT IN ('1', '10')$$,
  $$c IN ('1', '2  ')$$,
  $$t LIKE '-%'$$,
  $$f IN ('-0', 'NaN', 1)$$,
  'num IN (0.25, 1.000)',
  $$u = md5('1')::uuid$$,
  'i4 < 0 OR t IS NULL',
  $$i4 <> 0 AND 10 / i4 > 2 AND t <> '2' AND d > '2000-01-01'$$,
  'i4 > (SELECT avg(k)::int - 5 FROM keys)',
  'i4 > 100 AND i2 > (SELECT 1 / (min(k) - 1) FROM keys)']) condition;

-- Every short LIKE pattern against every short string.
CREATE FUNCTION words(letters text[], longest int) RETURNS SETOF text LANGUAGE sql AS $$
  WITH RECURSIVE words (word) AS (SELECT '' UNION ALL
    SELECT word || letter FROM words, unnest(letters) letter WHERE length(word) < longest)
  TABLE words
$$;
CREATE TABLE strings AS
SELECT 1 AS k, word, word::char(5) AS padded FROM words('{a,é,NULL}', 5) word;
INSERT INTO strings VALUES (1, 'é' || repeat('a', 100000) || 'é');
ANALYZE strings;
SELECT test, verify(string_agg(format(
  'SELECT %L AS pattern, md5(word) FROM strings JOIN keys USING (k) WHERE %s %1$L',
  pattern, test), ' UNION ALL ')) ~ '^rows as stock.*Inner'
FROM unnest('{word LIKE,padded NOT LIKE}'::text[]) test,
  (SELECT words('{a,é,%}', 4) UNION ALL
   VALUES ('%a%éa%'), ('a%aéa%a'), ('_%'), ('%\%'), ('% ')) patterns (pattern)
GROUP BY 1 ORDER BY 1;

-- Parameters of a generic plan, which is used again with other values.
SET plan_cache_mode = force_generic_plan;
\set query 'SELECT id FROM facts JOIN keys USING (k) WHERE i4 >= $1 AND t <> $2 AND i2 <> ALL ($3)'
PREPARE prepared (int, text, int[]) AS :query;
SELECT a, b, c, verify_against(format('EXECUTE prepared (%L, %L, %L)', a, b, c),
  filtered(format('i4 >= %L AND t <> %L AND i2 <> ALL (%L::int[])', a, b, c)))
FROM (VALUES (0, '1', '{2,3}'), (-5, '', '{}'), (NULL, '1', '{2}'), (0, NULL, '{2}'),
  (0, '1', NULL), (0, '1', '{NULL}')) arguments (a, b, c);

-- Parameters that change between rescans.
SELECT verify(format('SELECT n, array(%s ORDER BY 1) FROM unnest(ARRAY[1, NULL, -4, 7]) n',
  filtered('i4 > n AND t <> (n + 1)::text AND i2 NOT IN (n + 2, 9)')));

-- With enough rows, conditions are reordered on the way.
INSERT INTO facts SELECT facts.* FROM facts, generate_series(1, 19);
SELECT verify(filtered($$i4 > -9 AND i2 <> 0 AND num < 2 AND t IN ('1', '2') AND 10 / i2 > 0$$));
