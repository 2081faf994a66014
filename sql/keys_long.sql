-- Keys that fit in one word.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- Integers of any mix of widths.
SELECT s, b, verify_key('k::' || s, 'k::' || b)
FROM unnest('{int2,int4,int8}'::text[]) s, unnest('{int2,int4,int8}'::text[]) b;

-- A wide key does not match the narrow one that shares its low bits.
SELECT verify_key('k + (id % 2) * 4294967296', 'k');
SELECT verify_key('(400 - k)::int2', '400::int8 - k');

-- The real keys decide between dense and sparse.
SELECT verify_key('k + 1000000000000');
SELECT verify_key('k * 1000000000000');

-- The ends of int8, where a range or an offset could overflow.
CREATE FUNCTION extreme(k int) RETURNS int8 LANGUAGE sql RETURN
  CASE WHEN k % 2 = 0 THEN 9223372036854775807 - abs(k - 400)
    ELSE (-9223372036854775808) + abs(k - 405) END;
SELECT verify_key('extreme(k)');
SELECT verify_key('extreme(k)', 'extreme(k - k % 2)');
SELECT verify_key('extreme(k)', 'extreme(k | 1)');
SELECT verify_key($$('{-9223372036854775808,-1,0,1,9223372036854775807}'::int8[])[k % 7]$$);

CREATE TYPE colour AS ENUM ('red', 'green', 'blue');
CREATE DOMAIN positive AS int CHECK (VALUE >= 0);
SELECT verify_key($$date '2000-01-01' + (k - 400)$$);
SELECT verify_key($$time '00:00' + k * interval '1 minute'$$);
SELECT verify_key($$timestamp '2000-01-01' + (k - 400) * interval '1 day'$$);
SELECT verify_key($$CASE k WHEN 400 THEN 'infinity' WHEN 405 THEN '-infinity'
  ELSE to_timestamp(k) END$$);
SELECT verify_key('(k + 4000000000)::oid');
SELECT verify_key('k % 2 = 0');
SELECT verify_key('(k % 256 - 128)::"char"');
SELECT verify_key('(enum_range(NULL::colour))[k % 4]');
SELECT verify_key('k::positive', 'k');

-- Floats go by value: there is one zero and one NaN.
SELECT verify_key($$('{0,-0,NaN,-NaN,Infinity,-Infinity,0.1}'::float8[])[k % 11]$$);
SELECT verify_key($$('{0,-0,NaN,-NaN,Infinity,0.5,0.1}'::float4[])[k % 11]$$,
                  $$('{0,-0,NaN,-NaN,Infinity,0.5,0.1}'::float8[])[k % 11]$$);

-- Several columns are packed into one word, if their ranges allow.
SELECT verify_join_types('large', 'small', 's.k = b.k AND s.v = b.v');
SELECT top_join()->>'Hashed Relation' LIKE 'long %';
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON s.k::int8 = b.k AND -s.v::int8 = -b.v AND s.id % 2 = b.id % 2$$);
SELECT top_join()->>'Hashed Relation' LIKE 'long %';
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON extreme(s.k) = extreme(b.k) AND extreme(s.v) = extreme(b.v)$$, 'Hashed Relation');

SELECT verify_join_types('large', 'small', 's.k * 1000000000000 = b.k * 1000000000000',
  'Hashed Relation');
