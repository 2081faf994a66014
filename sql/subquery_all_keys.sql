-- A subquery that searches an index is answered for all keys at once.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/repeats.sql

CREATE TABLE sale AS
SELECT id, (350 + id % 3000)::int2 AS k, id % 7 AS v, (id % 3000)::varchar AS word,
       nullif(id % 11, 0)::numeric(8, 2) AS price, id::numeric AS free, id / 7.0::float8 AS f
FROM generate_series(1, 30000) id WHERE id % 3000 % 5 <> 4;
CREATE INDEX by_key ON sale (k, v);
CREATE INDEX ON sale (word);
VACUUM ANALYZE sale;
ALTER TABLE o ADD word text;
UPDATE o SET word = k;
SET enable_memoize = off;
SET random_page_cost = 1;

CREATE FUNCTION verify_values(VARIADIC tests text[]) RETURNS TABLE (test text, result text)
LANGUAGE sql AS $$
  SELECT test, verify_repeats(format('SELECT id, %s AS r FROM o', test)) FROM unnest(tests) test
$$;

-- Keys without rows, and NULL keys, get each aggregate's value on no rows.
SELECT * FROM verify_values(
  '(SELECT count(*) FROM sale WHERE k = o.k)',
  '(SELECT row(count(price), sum(id), avg(price), min(price), bool_or(v = 3)) FROM sale WHERE k = o.k)::text',
  '(SELECT coalesce(sum(v * price - 1.5), o.id) FROM sale WHERE k = o.k AND id > 9000)',
  '(SELECT count(*) FILTER (WHERE id > 5000) FROM sale WHERE k = o.k AND v = o.v)',
  '(SELECT count(*) FROM sale WHERE k = o.k AND v < 3 HAVING count(*) <> o.v)',
  '(SELECT max(id) FROM sale WHERE word = o.word)',
  'v + 8 IN (SELECT count(*) FROM sale WHERE k = o.k)',
  '(SELECT 1 / count(*) FROM sale WHERE k = o.k)',
  'CASE WHEN k BETWEEN 350 AND 353 THEN (SELECT 1 / count(*) FROM sale WHERE k = o.k) END',
  'EXISTS (SELECT FROM sale WHERE k = o.k AND v = 2)');

-- These could fail in a group that nobody asks for, or depend on more than the key.
SELECT * FROM verify_values(
  '(SELECT sum(1 / (id - 2000)) FROM sale WHERE k = o.k)',
  '(SELECT count(*) FROM sale WHERE k = o.k AND 1 / (id - 2000) = 0)',
  '(SELECT sum(free) FROM sale WHERE k = o.k)',
  '(SELECT min(free) FROM sale WHERE k = o.k)',
  '(SELECT round(sum(f)) FROM sale WHERE k = o.k)',
  '(SELECT count(*) FROM sale WHERE k = o.k AND v > o.v)',
  '(SELECT count(*) FILTER (WHERE v > o.v) FROM sale WHERE k = o.k)',
  '(SELECT count(*) FROM sale WHERE k = o.k AND called(id))',
  '(SELECT count(*) FROM (SELECT called(id) FROM sale WHERE k = o.k) s)');

-- Each kind of scan.  That of a partial index leaves its condition out of the plan.
\set total '(SELECT sum(id) FROM sale WHERE k = o.k AND price > 5)'
SET enable_indexscan = off;
SELECT * FROM verify_values(:'total');
RESET enable_indexscan;
SET enable_bitmapscan = off;
SELECT * FROM verify_values(:'total');
CREATE INDEX dear ON sale (k) WHERE price > 5;
SELECT * FROM verify_values(:'total');
DROP INDEX dear;

-- The groups may outgrow memory, and an UPDATE does not see its own changes.
SET work_mem = '64kB';
BEGIN;
SELECT executed('UPDATE sale s SET v = (SELECT sum(v) FROM sale WHERE k = s.k)'), describe_repeats();
SELECT sum(v) FROM sale;
ROLLBACK;
SELECT sum(n * total) FROM (SELECT count(*) AS n, sum(v) AS total FROM sale GROUP BY k) s;
SET work_mem = '4MB';

-- Unforced, that is done only where many more calls are sure to come.
SET hashrel.force = off;
CREATE TABLE keys AS SELECT k, 2 * k AS twice FROM generate_series(1, 3500) k;
ANALYZE keys;
SELECT rest, verify_repeats('SELECT (SELECT sum(id) FROM sale WHERE k = keys.k) FROM keys ' || rest)
FROM unnest(ARRAY['', 'WHERE k < 500', 'LIMIT 1500', 'WHERE k + 0 < 1500',
  'WHERE k <= twice', 'WHERE k NOT IN (SELECT generate_series(1, 2000)) OR k < 0']) rest;

-- A table without statistics makes nothing sure.
CREATE TEMP TABLE unknown AS SELECT k FROM generate_series(350, 1000) k;
SELECT verify_repeats('SELECT (SELECT sum(id) FROM sale WHERE k = unknown.k) FROM unknown');

-- Grouping would conflict with writes to keys that nobody asked for.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT verify_repeats('SELECT (SELECT sum(id) FROM sale WHERE k = keys.k) FROM keys');
COMMIT;

-- The first key is far from typical.
CREATE TABLE skewed AS
SELECT id, CASE WHEN id % 40 = 0 THEN 1 ELSE 1000 + id % 500 END AS k, repeat('x', 150) AS pad
FROM generate_series(1, 30000) id;
CREATE INDEX ON skewed (k);
CREATE TABLE few AS SELECT k FROM generate_series(1, 30) k;
VACUUM ANALYZE skewed, few;
SELECT verify_repeats('SELECT (SELECT sum(id) FROM skewed WHERE k = few.k) FROM few');

-- Most of the table is in TOAST.
CREATE TABLE letter (k int, body text);
ALTER TABLE letter ALTER body SET STORAGE EXTERNAL;
INSERT INTO letter SELECT g % 200, repeat('x', 10000) FROM generate_series(1, 2000) g;
CREATE INDEX ON letter (k);
VACUUM ANALYZE letter;
SELECT verify_repeats($$SELECT (SELECT count(*) FROM letter WHERE k = few.k AND body LIKE '%y%') FROM few$$);

-- The table outgrows a cached plan.
PREPARE totals AS SELECT (SELECT sum(id) FROM sale WHERE k = keys.k) FROM keys;
SELECT executed('EXECUTE totals'), describe_repeats();
BEGIN;
INSERT INTO sale (k, word) SELECT 5000, repeat('x', 200) FROM generate_series(1, 100000);
SELECT executed('EXECUTE totals'), describe_repeats();
ROLLBACK;
