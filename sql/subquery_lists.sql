-- Lists that core searches from the start for each row: IN, and nested loops.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/repeats.sql

-- Core does not hash a list of "large" in this much memory.
SET work_mem = '64kB';
SELECT test, verify_repeats(format('SELECT id, %s AS r FROM o', test)) FROM unnest(ARRAY[
  'k * 17 IN (SELECT id FROM large)',
  'k + 150 IN (SELECT k FROM large)',
  'k + 150 NOT IN (SELECT k FROM large)',
  'v = 0 OR (k * 17)::text NOT IN (SELECT id::text FROM large)',
  'CASE WHEN v > 0 THEN 6000 / v + id IN (SELECT id::numeric FROM large) END',
  'k <> ALL (SELECT k FROM small WHERE id < 100)',
  'k <> ALL (SELECT k FROM small)',
  'k <> ALL (SELECT k FROM small WHERE id < 0)',
  -- The operand is not computed for an empty list.
  '1 / (id - 99) <> ALL (SELECT k FROM small WHERE id < 0)',
  -- The list is read only as far as the match.
  'id <> ALL (SELECT id + 0 / (id - 300) FROM large)',
  'id + 150 <> ALL (SELECT id + 0 / (id - 300) FROM large)',
  -- The list changes with a level further out.
  '(SELECT count(*) FILTER (WHERE m.k <> ALL (SELECT k FROM small WHERE id < o.id / 20)) FROM o m WHERE m.id < 30)',
  'k > ALL (SELECT k FROM small)',
  'k <> ALL (SELECT k FROM small WHERE called(id))']) test;
SELECT verify_repeats('SELECT v FROM o GROUP BY v, k HAVING sum(id) * 12 <> ALL (SELECT id FROM large)');

-- Several columns.  A NULL on either side makes some comparisons unknown.
SELECT test, verify_repeats(format('SELECT id, %s AS r FROM o', test)) FROM unnest(ARRAY[
  '(k, v) IN (SELECT k, v FROM large WHERE id < 5000 AND k > 0)',
  '(k, id) IN (SELECT k, id FROM large)',
  '(id, k) NOT IN (SELECT id, k FROM large)',
  '(v + 6, k, id) <> ALL (SELECT v, k, nullif(id, 340) FROM large)',
  '(k, v) <> ALL (SELECT k, v FROM small WHERE id < 0)',
  -- The second column is computed only if the first is not unequal.
  '(-id, 1 / (id - 99)) <> ALL (SELECT id, k FROM large)']) test;
SELECT verify_repeats('SELECT id FROM o WHERE v = 0 OR (k, v) IN (SELECT k, v FROM large WHERE id % 2 = 0 OR id > 9)');

-- A NOT IN that cannot be a join.
BEGIN;
SELECT executed('DELETE FROM o WHERE id * 31 NOT IN (SELECT id FROM large)');
SELECT describe_repeats(), count(*) FROM o;
ROLLBACK;

-- Joins on OR.  A pair that satisfies several arms is returned once.
SET work_mem = '4MB';
SELECT verify_repeats(query) FROM join_queries('o', 'small', 's.k = b.k OR s.id = b.id') query
WHERE query NOT LIKE '%FULL%';
SELECT condition, verify_repeats('SELECT s.id, b.id AS b_id FROM o s LEFT JOIN small b ON ' || condition)
FROM unnest(ARRAY[
  's.k = b.k OR s.k - 350 = b.k - 350',
  's.id + 1 = b.id OR s.k = b.k',
  's.id = b.id OR (s.k IS NULL AND s.v = b.v) OR (s.k = b.k AND s.v = b.v)',
  's.v <> b.v AND (s.k = b.k OR s.id = b.k)',
  's.k = b.k OR s.id < b.id',
  'called(b.id) AND (s.k = b.k OR s.id = b.id)']) condition;
SET work_mem = '64kB';
SELECT verify_repeats('SELECT s.id, b.id AS b_id FROM o s LEFT JOIN large b ON s.k = b.k OR s.id = b.id');

-- More runs than are merged at once, with searches while they are written.
CREATE TABLE long_list AS SELECT id, id % 9973 AS k FROM generate_series(1, 50000) id;
ANALYZE long_list;
SELECT verify_repeats('SELECT id, id * id * 60 IN (SELECT id FROM long_list) AS r FROM o WHERE id < 32');
SELECT verify_repeats('SELECT ARRAY(SELECT id FROM long_list b WHERE b.k = o.id) FROM o WHERE id < 9');

-- Each worker hashes for itself.
SET work_mem = '4MB';
SELECT verify_plans('SELECT count(*), sum(b.id) FROM large s LEFT JOIN o b ON s.k = b.k OR s.id = b.id WHERE s.id < 500');
SELECT plans_with('HashedRescan') LIKE '%parallel%';
TRUNCATE verified_plans;
SELECT verify_plans('SELECT count(*) FROM large WHERE v = 0 OR k <> ALL (SELECT k FROM small WHERE id < 100)');
SELECT plans_with('HashedRescan') LIKE '%parallel%';

-- An EXISTS that core will hash is charged as such, and keeps its place.
CREATE FUNCTION cost_of(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
  RETURN plan#>>'{0,Plan,Total Cost}';
END $$;
\set exists 'SELECT id FROM large l WHERE (6 / v = 1 OR EXISTS (SELECT FROM small WHERE k = l.k)) AND v + 1 + 1 + 1 + 1 > 4'
SELECT verify(:'exists'), cost_of(:'exists') < 1000;
SET hashrel.enable_subqueries = off;
SELECT cost_of(:'exists') < 1000;
