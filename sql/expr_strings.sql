-- Strings, jsonb, arrays and ranges in batches, and the memo of costly calls.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/expressions.sql

CALL make_pairs('strings', 'text', ARRAY['', 'a', 'Zebra@[`{', 'Mixed_Case 100% ?a=b?c', 'Ärger ?ß', 'abc\',
  repeat('long Text?', 300)], 'int', '{-1,0,1,2,3,50,2147483647}');
SELECT * FROM check_expressions('strings', 'lower(a)', 'upper(a)', 'length(a)', 'left(a, b)', 'substr(a, b)',
  'substr(a, 2, b)', 'substring(a, b, 3)', $$split_part(a, '?', b)$$, $$split_part(a, 'ß', 1)$$,
  $$a ILIKE '%CASE%'$$, $$a NOT ILIKE 'z%{'$$, $$a ILIKE '%ä%'$$, $$a ILIKE '%d\_c%\%%'$$, $$a ILIKE '_'$$,
  $$a LIKE '%\\'$$, $$a ILIKE 'a%\'$$, $$a ILIKE ANY ('{%RA%,A%}')$$, $$replace(a, 'a', 'bb')$$, $$strpos(a, '?')$$,
  'md5(a)', $$a ~* '^[a-m]'$$);

SELECT jsonb_object_agg(repeat('c', n), n) FILTER (WHERE n <= 20) AS wide,
       jsonb_object_agg(repeat('c', n), n) AS wider FROM generate_series(1, 40) n \gset
CALL make_pairs('documents', 'jsonb', ARRAY['{}', '[]', '"a"', '["a"]', '{"a": null, "bb": true, "": 0}',
  '{"a": "x", "bb": 1.50, "ccc": {"a": [1]}}', '{"b": "odd", "a": [1, {"bb": 2}]}', :'wide', :'wider'], 'text', '{a,bb,ccc,"",z}');
SELECT * FROM check_expressions('documents', 'a -> b', 'a ->> b', 'a ? b', $$a -> b ->> 'a'$$);

CALL make_pairs('arrays', 'text', '{a,bb,""}', 'text[]', ARRAY['{}', '{a}', '{c,bb,""}', '{a,NULL}', '{{x},{a}}']);
SELECT * FROM check_expressions('arrays', 'a = ANY (b)', 'a <> ALL (b)', $$b && '{a,z}'$$, $$b @> '{a}'$$, 'cardinality(b)');
CALL make_pairs('numbers', 'int8', '{-1,7}', 'int2[]', ARRAY['{}', '{7,-1}', '{1,2,3}']);
SELECT * FROM check_expressions('numbers', 'a = ANY (b)', 'a::numeric::text', 'md5(a::text)::uuid::text');
CALL make_pairs('ranges', 'int4range', ARRAY['empty', '[1,5)', '(,3)', '[4,)'], 'int', '{0,4}');
SELECT * FROM check_expressions('ranges', 'a @> b', $$a && '[2,4)'$$, 'lower(a)', 'upper_inf(a)');
CALL make_pairs('addresses', 'inet', '{10.0.0.1,10.1.0.0/16,::1}');
SELECT * FROM check_expressions('addresses', 'a <<= b', 'a >> b', 'a && b');

-- An immutable function is called once for each value, while values repeat.
CREATE SEQUENCE calls;
CREATE FUNCTION count_call() RETURNS bigint LANGUAGE sql RETURN nextval('calls');
CREATE FUNCTION label(n int) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  PERFORM count_call();
  RETURN nullif(repeat('x', 6 / (n - 9) + 7), 'xxxxxx');
END $$;
SELECT label(v), count(*) FROM large GROUP BY 1 ORDER BY 1;
SELECT currval('calls') < 200 AS remembered;
SELECT count(*) FROM large WHERE label(id % 10) <> '';
ALTER FUNCTION label STABLE;
SELECT setval('calls', 1, false);
SELECT count(label(v)) FROM large;
SELECT currval('calls');
