-- Batch arithmetic on integers and floats gives core's values and errors.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/expressions.sql

CALL make_pairs('int2s', 'int2', '{0,-1,7,-32768,32767}');
CALL make_pairs('int4s', 'int4', '{0,-1,-7,46341,-2147483648,2147483647}');
CALL make_pairs('int8s', 'int8',
  '{0,-1,7,4294967296,16777217,-9223372036854775808,9223372036854775807}');
CALL make_pairs('mixed', 'int2', '{0,-1,-32768,32767}', 'int8', '{0,-1,32768,-9223372036854775808}');
SELECT pairs, checked.* FROM unnest('{int2s,int4s,int8s,mixed}'::regclass[]) pairs,
  check_expressions(pairs, 'a + b', 'a - b', 'a * b', 'a / b', 'a % b',
    '-a', 'abs(b)', 'b::int2', 'b::float4', 'a::float8', 'a < b', 'a >= b') checked;

-- A constant may lie outside the range of the column's type.
SELECT pairs, check_quietly(pairs, VARIADIC array(
  SELECT format('(a < %1$s)::int + 2 * (a <= %1$s)::int + 4 * (%1$s = a)::int + 8 * (%1$s < a)::int
    + 16 * (%1$s <= a)::int + 32 * (a <> %1$s)::int', bound)
  FROM unnest('{0,32767,32768,(-32769),2147483648,9223372036854775807,(-9223372036854775808)}'::text[]) bound))
FROM unnest('{int2s,int4s,int8s}'::regclass[]) pairs;

CALL make_pairs('float8s', 'float8', '{0,-0,2.5,-0.1,1e308,1e-308,NaN,-Infinity}');
CALL make_pairs('float4s', 'float4', '{-0,3.5,0.1,3e38,1e-38,NaN,Infinity}');
SELECT pairs, checked.* FROM unnest('{float4s,float8s}'::regclass[]) pairs,
  check_expressions(pairs, 'a + b', 'a - b', 'a * b', 'a / b', '-a', 'abs(a)',
    'a::float4', 'a * 0.3::float8', 'a::int2', 'a = b', 'a < b', 'a >= 0') checked;
CALL make_pairs('edges', 'float8', '{9223372036854775807,-9223372036854775808,2147483647.5,-0.5}');
SELECT * FROM check_expressions('edges', 'a::int8', 'a::int4');

-- A NULL does not excuse the other argument.
SELECT * FROM check_expressions('int4s', 'a + 1 / b', '(a / b) IS NULL');
