-- Conditional expressions and strings, a batch at a time.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/expressions.sql

CALL make_pairs('bools', 'bool', '{true,false}');
SELECT * FROM check_expressions('bools', 'a AND b', 'a OR b', 'NOT a OR (b AND a)', 'a <> b',
  'a IS NOT TRUE', 'a IS FALSE', '(a OR b) IS UNKNOWN', 'a IS DISTINCT FROM b', 'coalesce(a, b)',
  'CASE WHEN a THEN b END');

-- What is skipped raises no error; what is not skipped does.
CALL make_pairs('ints', 'int', '{0,1,2,-5,2147483647}');
SELECT * FROM check_expressions('ints',
  'b <> 0 AND a / b > 0', 'a > 0 AND a / b > 0', 'a / b > 0 AND b <> 0',
  'b = 0 OR a / b > 0 OR a + b > 3',
  '(a = 1 AND b > 0) OR (a = 2 AND 10 / b > 0) OR (a + 1 < 0 AND b IS NULL)',
  'CASE WHEN b = 0 THEN 0 WHEN a / b > 1 THEN a + 1 ELSE a / (b - 1) END',
  'CASE a WHEN 0 THEN b WHEN b THEN CASE b WHEN 1 THEN -1 ELSE 9 END WHEN 10 / b THEN 3 END',
  'CASE WHEN a > 1 THEN 10 / b END', 'coalesce(a, 10 / b, 7)', 'coalesce(nullif(a, b), a / b)',
  'greatest(a, 10 / b)', 'least(a, b)', 'a / nullif(b, 0)', 'a + 1 IS NOT DISTINCT FROM b',
  'a IN (1, 2)', 'a NOT IN (1, NULL)', $$a = ANY ('{}')$$, $$10 / a <> ALL ('{}')$$,
  'a = ANY (NULL::int[])', 'a IN (-9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 0, NULL)',
  $$a > ALL ('{0,1}')$$, $$a < ANY ('{1,NULL}')$$, 'a::oid = 4294967291');

-- An operand that fails does so only if some row needs it.
CREATE FUNCTION fails() RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RAISE 'needed'; END $$;
SELECT * FROM check_expressions('ints', 'CASE WHEN a = 2 THEN fails() ELSE b END',
  'coalesce(a, fails())', 'a < 5 OR b = fails()');

CALL make_pairs('texts', 'text', ARRAY['', 'a', 'a ', 'Ab', 'éa', repeat('a', 200), repeat('Ab', 5000)]);
CALL make_pairs('padded', 'char(3)', '{"",a,ab,é}', 'name', '{"",a,"a "}');
SELECT pairs, checked.* FROM unnest('{texts,padded}'::regclass[]) pairs,
  check_expressions(pairs, 'a = b', $$a = 'a'$$, $$'' <> a$$, $$b = 'a'$$, $$a = repeat('Ab', 5000)$$,
    $$a IN ('a', 'éa', 'b', '')$$, $$b NOT IN ('a ', 'x')$$, 'a < b', $$a LIKE 'a%'$$,
    $$a LIKE ANY ('{%b,_a}')$$, 'lower(a) || upper(b)', 'substring(a FROM 2 FOR 1)',
    'length(a) + 1', $$CASE WHEN a = 'a' THEN b::text ELSE left(a, 1) END$$, $$nullif(a, 'a')$$) checked;
CALL make_pairs('documents', 'jsonb', ARRAY['{"x": "a"}', '{"x": null}', '[1]', '3'], 'text', '{x,y}');
SELECT * FROM check_expressions('documents', 'a ->> b', $$a ->> 'x' = 'a'$$, 'a -> 0',
  $$a @> '{"x": "a"}'$$, $$a #>> '{x}'$$);

CALL make_pairs('spellings', 'varchar', ARRAY['0', '-0.0', '007', '-32768', '32768', '1.', '.5', '1.50', '1.2.3',
  '-', '', ' 1', '+1', '1e3', 'NaN', '999999999999999999', '9223372036854775808'],
  'int8', '{-9223372036854775808}');
SELECT * FROM check_expressions('spellings', 'a::int2', 'a::int8', 'a::numeric', 'a::numeric + 1', 'b::text');

-- LIKE searches eight places at a time: try a match at each, and near misses.
CREATE TABLE haystacks AS SELECT row_number() OVER ()::int AS id, 1 AS k, 0 AS b,
  repeat('a', before) || middle || repeat('c', after) AS a
FROM generate_series(0, 18) before, unnest('{0,1,9}'::int[]) after, unnest('{abc,ab,axc}'::text[]) middle;
ANALYZE haystacks (id, k);
SELECT * FROM check_expressions('haystacks', $$a LIKE '%abc%'$$, $$a LIKE 'a%b%cc%c'$$);

-- Past the limits on size, an expression is core's.
SELECT check_expression('ints', 'a / 2' || repeat(' + b % 2', 100));
SELECT check_expression('ints', string_agg(format('(a = %s AND b < 2)', n), ' OR '))
FROM generate_series(1, 300) n;

-- Large results are not all held at once.
CREATE TABLE many AS SELECT id, 1 AS k, repeat('x', 3000 + id) AS a, id AS b FROM large WHERE id < 300;
ANALYZE many (id, k);
SELECT check_expression('many', 'upper(a)');
