-- Correlated subqueries: their results are cached and their scans hashed.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/repeats.sql

SELECT subquery, verify_repeats(format('SELECT id, %s AS r FROM o', subquery)) FROM unnest(ARRAY[
  -- An outer row without partners gets what the subquery gives for no rows.
  '(SELECT count(*) FROM small b WHERE b.k = o.k)',
  '(SELECT coalesce(sum(v), -1) + o.v FROM small b WHERE o.k = b.k AND b.id > 9)',
  '(SELECT count(*) FROM small b WHERE b.k = o.k HAVING count(*) > 1)',
  '(SELECT count(*) FROM small b WHERE b.k = o.k GROUP BY b.k)',
  -- Rows come in the scan's order.
  '(SELECT string_agg(b::text, ctid::text) FROM small b WHERE b.k = o.k)',
  '(SELECT id FROM small b WHERE b.v = o.v AND b.id > o.id LIMIT 1)',
  'ARRAY(SELECT id FROM small b WHERE b.k = o.k OR b.id = o.id)',
  -- Keys.
  '(SELECT max(id) FROM small b WHERE b.k = o.k AND b.v = o.v)',
  '(SELECT max(id) FROM small b WHERE b.k::int8 + 1 = o.k::int2)',
  '(SELECT max(id) FROM small b WHERE b.k::text = o.k::text)',
  '(SELECT max(id) FROM small b WHERE b.k * 1.0 = o.k * 1.00)',
  '(SELECT max(id) FROM small b WHERE b.k < o.k)',
  -- Other kinds of subquery.
  'EXISTS (SELECT FROM small b WHERE b.k = o.k AND b.v <> o.v)',
  'v IN (SELECT nullif(v, 2) FROM small b WHERE b.k = o.k)',
  '(id, 2) < (SELECT min(id), count(*) FROM small b WHERE b.k = o.k)',
  '(SELECT sum(l.id) FROM small b JOIN o l ON l.id = b.id WHERE b.k = o.k)',
  -- The inner results and rows depend on a level further out.
  '(SELECT sum((SELECT count(*) + o.v FROM small b WHERE b.v = m.v)) FROM o m WHERE m.id < 7)',
  '(SELECT count(*) FROM small b WHERE b.id > (SELECT o.id / 50 * 50) AND b.k = o.k)',
  '(WITH q AS MATERIALIZED (SELECT * FROM small WHERE id > o.id) SELECT count(*) FROM q WHERE q.k = o.k)'
]) subquery;

-- In other places, and over other scans.
CREATE TABLE parts (LIKE small) PARTITION BY HASH (id);
CREATE TABLE parts_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE small;
CREATE INDEX ON large (id);
ANALYZE parts;
SELECT verify_repeats(query) FROM unnest(ARRAY[
  'SELECT id FROM o WHERE id > (SELECT avg(id) FROM parts b WHERE b.k = o.k)',
  'SELECT k FROM o GROUP BY k HAVING max(id) > (SELECT avg(id) FROM small b WHERE b.k = o.k)',
  'SELECT (SELECT sum(v) FROM large b WHERE b.id BETWEEN 330 AND 370 AND b.k = o.k) FROM o',
  'WITH q AS (SELECT k, v, sum(id) AS total FROM small GROUP BY k, v)
   SELECT * FROM q WHERE total > (SELECT avg(total) FROM q r WHERE r.v = q.v)',
  'SELECT o.id, n FROM o, LATERAL (SELECT count(*) AS n FROM small b WHERE b.k = o.k) q']) query;

-- EXPLAIN can name the columns that pass through the nodes.
SELECT node->>'Custom Plan Provider', node->'Output', coalesce(node->'Hash Key', node->'Cache Key') IS NOT NULL
FROM explain_joins('VERBOSE', 'SELECT (SELECT ROW(id, v) FROM small b WHERE b.k = o.k LIMIT 1) FROM o', '{}') e,
  LATERAL (SELECT nodes() WHERE e IS NOT NULL) n (node)
WHERE node ? 'Custom Plan Provider';

-- Equal values that look different are not confused.
SELECT verify_repeats($$SELECT (SELECT x::text || count(*) FROM small WHERE id = x)
  FROM unnest('{1, 1.0, 1.00, 1, 1.0}'::numeric[]) x$$);

-- Errors come from the rows that are asked for, and from no others.
CREATE TABLE words AS
SELECT id, k, CASE WHEN k = 400 THEN 'n/a' ELSE id::text END AS word FROM small;
ANALYZE words;
SELECT verify_repeats(format('SELECT %s FROM o', subquery)) FROM unnest(ARRAY[
  '(SELECT sum(word::int) FROM words b WHERE b.k = o.k)',
  '(SELECT count(*) FROM words b WHERE b.k = o.k AND word::int > 9)',
  '(SELECT sum(word::int) FROM words b WHERE b.k = o.k + 25)',
  '(SELECT count(*) FROM words b WHERE b.k = o.k AND word::int = o.id)',
  '(SELECT count(*) FROM words b WHERE b.id < 0 AND b.k = 1 / (o.id - 100))',
  '(SELECT id FROM words b WHERE b.k = o.id + 249)',
  '(SELECT id FROM words b WHERE b.k = o.id + 450)']) subquery;

-- A volatile subquery is run for every row.
SELECT verify_repeats('SELECT (SELECT count(*) FROM small b WHERE b.k = o.k AND called(id)) FROM o');
SELECT verify_repeats('SELECT (SELECT bool_and(called(id)) FROM small b WHERE b.k = o.k) FROM o');

-- Counts of hits would tell of the rows behind a barrier.
CREATE VIEW screened WITH (security_barrier) AS
SELECT id FROM o WHERE (SELECT count(*) FROM small b WHERE b.k = o.k) > 1;
SELECT verify_repeats('TABLE screened');

-- Under a write, and in a cursor that goes backward.
BEGIN;
SELECT executed('UPDATE o SET v = (SELECT count(*) FROM o b WHERE b.k = o.k AND b.v = 0)');
SELECT describe_repeats(), sum(v) FROM o;
DECLARE c SCROLL CURSOR FOR SELECT id, (SELECT count(*) FROM small b WHERE b.k = o.k) FROM o WHERE id > 8;
FETCH 3 FROM c;
FETCH BACKWARD 2 FROM c;
ROLLBACK;

-- With little memory, the cache starts afresh and the rows go to disk.
SET work_mem = '64kB';
SELECT verify_repeats('SELECT (SELECT array_agg(id) FROM large b WHERE b.k = o.k) FROM o');
SELECT split_part(verify_repeats('SELECT (SELECT repeat(max(v)::text, 200) FROM large b WHERE b.id = l.k) FROM large l'), ' [', 1);
SELECT (node->'Cache Misses')::int > 1000 FROM nodes() node WHERE node ? 'Cache Misses';
RESET work_mem;

-- Unforced, rows are hashed only after many scans, and a cheap subquery is cached
-- in full only once its values have begun to repeat.
RESET hashrel.force;
SELECT verify_repeats('SELECT (SELECT sum(v) FROM large b WHERE b.k = o.k) FROM o WHERE id < 4');
SELECT verify_repeats('SELECT (SELECT sum(v) FROM large b WHERE b.k = o.id) FROM o');
SELECT split_part(verify_repeats('SELECT sum((SELECT v FROM large WHERE id = n))
  FROM (SELECT g % 3000 AS n FROM generate_series(1, 15000) g OFFSET 0) q'), ' [', 1);
SELECT (node->'Cache Misses')::int BETWEEN 5000 AND 7000 FROM nodes() node WHERE node ? 'Cache Misses';
SELECT verify_repeats('SELECT (SELECT sum(v) FROM small b WHERE b.k = o.k) FROM o WHERE id = 1');
SET hashrel.enable_subqueries = off;
SELECT verify_repeats('SELECT (SELECT sum(v) FROM large b WHERE b.k = o.k) FROM o');
