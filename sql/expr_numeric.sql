-- Numerics as scaled integers have core's digits and display scales.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/expressions.sql

-- The values of a batch decide between 64 bits, 128 bits and core's arithmetic.
CALL make_pairs('amounts', 'numeric(12, 2)', '{0,0.01,-0.5,1,9999.99,-10000,12345678.91}');
CALL make_pairs('scales', 'numeric', '{0.000,1,1.50,-2.5,0.00005,100000000,-0.123456789}');
CALL make_pairs('wide', 'numeric',
  '{3,9223372036854775807,-9223372036854775808,3037000500,1e19,0.0000000000000000005}');
CALL make_pairs('extreme', 'numeric', ARRAY['0', '-1.5', 'NaN', 'Infinity', '1e38', '1e-38', '1e-70',
  '170141183460469231731687303715884105727', '-85070591730234615865843651857942052864']);
SELECT pairs, checked.* FROM unnest('{amounts,scales,wide,extreme}'::regclass[]) pairs,
  check_expressions(pairs, 'a + b', 'a - b', 'a * b', 'a * (1 - b) * (1.0 + a)', 'a / b + 1',
    '-(a + 0)', 'abs(a)', 'round(a, 1)', 'trunc(a * b, 3)', 'a::numeric(6, 2)', 'a::int8',
    'greatest(a, b * 1.0)', 'a::float8', 'a < b', 'a = b', 'a >= 0.005', 'a IN (1.5, 3, NULL)',
    'CASE WHEN a > 0 THEN b WHEN a = 0 THEN 1.5000 ELSE 0 END * 2',
    'coalesce(a, b, 0.0) + 1', 'coalesce(round(a, 0), b) + 1') checked;

CALL make_pairs('with_integers', 'int8', '{0,-3,-9223372036854775808}', 'numeric', '{0.25,2,-7.000}');
SELECT * FROM check_expressions('with_integers', 'a * b', 'a + b', '-a::numeric', 'a > b', 'a % b');

-- Every weight and scale, all in one batch and then a scale at a time.
CREATE TABLE spread AS SELECT row_number() OVER ()::int AS id, 1 AS k, scale AS b,
  round(digits * 10::numeric(50, 40) ^ exponent, scale) AS a
FROM unnest('{1,-1234,10001,987654321}'::numeric[]) digits, generate_series(-16, 16, 1) exponent,
  unnest('{0,1,2,3,4,7,14,15}'::int[]) scale;
ANALYZE spread (id, k);
SELECT check_expression('spread', 'a + 0');
SELECT check_quietly('spread', VARIADIC array_agg(
  format('CASE WHEN b = %s THEN a + 0 END', scale)))
FROM generate_series(0, 4) scale;

-- As keys, they are equal whatever their scale or format.
SELECT a, b, verify(format('SELECT s.a, b.b FROM %I s JOIN %I b ON s.a = b.b', a, b))
FROM (VALUES ('amounts', 'scales'), ('wide', 'wide'), ('extreme', 'extreme')) tables (a, b);
SELECT verify_key('round(k - 400, 100)', 'k - 400.0');
SELECT verify_key($$(k || repeat('1234', 3000))::numeric$$, $$(k || repeat('1234', 3000) || '.0')::numeric$$);
