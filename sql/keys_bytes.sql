-- Keys that are compared as bytes.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

SELECT verify_key($$'key ' || k$$);
SELECT verify_key('k::varchar(10)', 'k::text');
SELECT verify_key('k::text::name', 'k::text');
SELECT verify_key('int4send(k)');
SELECT verify_key('md5(k::text)::uuid');

-- Every length from none up, and keys that differ only at the end.
SELECT verify_key($$repeat('x', k % 150)$$);
SELECT verify_key($$repeat('é', 40) || k$$);
SELECT verify_key($$decode(repeat('00', k % 20), 'hex')$$);

-- Trailing spaces count in text but not in char.
SELECT verify_key($$k || repeat(' ', id / 500)$$, 'k::text');
SELECT verify_key('k::char(10)', 'k::char(4)');

-- Composite keys.  Where one column ends is part of the key.
SELECT verify_join_types('large', 'small', 's.k::text = b.k::text AND s.v = b.v',
  'Hashed Relation');
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON left(s.k::text, s.v) = left(b.k::text, b.v)
  AND substr(s.k::text, s.v + 1) = substr(b.k::text, b.v + 1)$$, 'Hashed Relation');

-- A value matches itself however it is stored.
CREATE TABLE stored (id int, plain text, compressed text, external text);
ALTER TABLE stored ALTER plain SET STORAGE PLAIN, ALTER external SET STORAGE EXTERNAL;
INSERT INTO stored
SELECT id, k, k, k FROM generate_series(1, 20) id, concat(repeat('ab', 1500), id % 10) k;
ANALYZE stored;
SELECT DISTINCT pg_column_compression(compressed) IS NOT NULL,
  pg_column_compression(external) IS NOT NULL FROM stored;
SELECT s, b, verify(format('SELECT s.id, b.external FROM stored s JOIN stored b
  ON s.%I = b.%I AND b.id <= 3', s, b), 'Hashed Relation')
FROM unnest('{plain,compressed,external}'::text[]) s,
  unnest('{plain,compressed,external}'::text[]) b;
