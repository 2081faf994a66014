-- Rows form stock's groups, by keys of every form, and show the first of equal values.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

CREATE FUNCTION verify_keys(keys text) RETURNS text LANGUAGE sql AS $$
  SELECT verify(format('SELECT (%1$s)::text AS key, count(*), sum(id) FROM facts GROUP BY %1$s', keys))
$$;
CREATE TABLE keys (keys text);
INSERT INTO keys VALUES
  -- Integers: narrow ones share a word; small ranges get an array.
  ('g'), ('small'), ('big'), ('flag'), ('day'), ('g, small, flag'), ('k, day, big'),
  ('id / 2'), ('-id'), ('id::int8 / 3 + 4611686018427387904'),
  ('CASE WHEN id < 3000 THEN k ELSE k * 100000 END'),
  ('CASE id % 3 WHEN 0 THEN -2147483648 WHEN 1 THEN 2147483647 END'),
  ('CASE id % 3 WHEN 0 THEN -9223372036854775808 WHEN 1 THEN 9223372036854775807 END'),
  -- Strings of each length that is coded differently.
  ('word'), ('left(word, id % 5)'), ('word::varchar(3)'), ('word::name'), ('word::bytea, g'),
  ('repeat(''é'', id % 7)::varchar(6)'), ('md5(g::text)::uuid'),
  -- Numerics that fit a word and that do not.
  ('price'), ('small * 1e300'), ('-big * 1.0000001'),
  ('small * (''1e'' || g * 40 - 120)::numeric'),
  ('(''{NaN, Infinity, -Infinity, 0}''::numeric[])[g]'),
  -- Values that only their operator can compare.
  ('ARRAY[g, small]'), ('to_jsonb(word)');
SELECT keys, verify_keys(keys) FROM keys;

-- Equal values that look different.  Stock must not sort them for this.
SET enable_sort = off;
SELECT keys, verify_keys(keys) FROM unnest(ARRAY[
  'free', 'round(small, id % 3 * 70)', 'round(k * 1234567890123.0, id % 2 * 70)', '(half - 3) * 0', 'CASE WHEN flag THEN ''NaN''::float4 ELSE -''NaN''::float4 END',
  'format(''%s'', (g || repeat('' '', id % 3))::bpchar), (g || repeat('' '', id % 3))::bpchar',
  'CASE WHEN flag THEN interval ''1 day'' ELSE interval ''24 hours'' END']) keys;
RESET enable_sort;

-- The same when all hashes collide.
SET hashrel.debug_collide_hashes = on;
SELECT keys, verify_keys(keys) FROM unnest(ARRAY['g', 'small, flag', 'right(word, 18), flag', 'small * 1234567890123.5', 'ARRAY[g]']) keys;
RESET hashrel.debug_collide_hashes;

-- A key is the same whether it is inline, compressed or in the TOAST table.
CREATE TABLE documents (body text);
INSERT INTO documents SELECT repeat('x', 5000) || id % 3 FROM generate_series(1, 6) id;
ALTER TABLE documents ALTER body SET STORAGE external;
INSERT INTO documents SELECT repeat('x', 5000) || id % 4 FROM generate_series(1, 8) id;
SELECT verify('SELECT md5(body), count(*) FROM documents GROUP BY body');

-- Columns that depend on a primary key come from the group's first row.
CREATE TABLE items AS SELECT id, word, price, flag FROM facts WHERE id < 500;
ALTER TABLE items ADD PRIMARY KEY (id);
SELECT verify('SELECT i.*, count(*), count(DISTINCT v) AS vs FROM items i JOIN large l ON l.k = i.id GROUP BY i.id');

SELECT verify('SELECT DISTINCT g, word FROM facts');
SELECT verify('SELECT DISTINCT count(*), max(g) FROM facts GROUP BY k');
SELECT verify('SELECT DISTINCT generate_series(0, g) FROM facts');
SELECT verify('SELECT DISTINCT 1 AS one FROM facts') LIKE 'rows as stock: 1 %';
SELECT verify('SELECT f, count(*) FROM small f GROUP BY f');

-- A key that is computed above a join, an Append or a subquery's outer join.
SELECT verify('SELECT l.v + s.v AS v, sum(l.v + s.v) FROM large l JOIN small s USING (k) GROUP BY 1');
SELECT verify('SELECT v % 2 AS v, count(k) FROM (TABLE large UNION ALL TABLE small) u GROUP BY 1');
SELECT verify($$SELECT tag, sum(tag) FROM large l
  LEFT JOIN (SELECT k, coalesce(v, 9) AS tag FROM small) s USING (k) GROUP BY tag$$);

-- Keys from build sides are found by row number: with repeated and missing build
-- rows, from two joins, and when a spilled join moves on to another relation.
CREATE TABLE names AS SELECT id AS v, 'name ' || nullif(id % 4, 2) AS name FROM generate_series(1, 9) id;
ANALYZE names;
SELECT verify(format('SELECT s.id, s.v, count(*) FROM large l %s JOIN small s USING (k) GROUP BY s.id, s.v', type), 'By Build Row')
FROM unnest(ARRAY['', 'LEFT', 'FULL']) type;
SELECT verify($$SELECT s.v, name, sum(l.id) FROM large l JOIN small s USING (k)
  LEFT JOIN names n ON n.v = l.v GROUP BY 1, 2$$, 'By Build Row');
SELECT verify('SELECT l.v, name, count(*) FROM large l JOIN names USING (v) GROUP BY 1, 2', 'By Build Row');
SET work_mem = '64kB';
SELECT verify($$SELECT b.flag, b.g, count(*), max(b.word) FROM (TABLE large UNION ALL TABLE large) s
  JOIN facts b USING (id) GROUP BY 1, 2$$, 'By Build Row', 'Spilled');
SELECT top_join()->'Spilled', top_join()->'Build Side';
