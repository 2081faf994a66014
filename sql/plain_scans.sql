-- A batch scan below one of PostgreSQL's nodes.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/ordering.sql

-- Whole tuples, some columns, and computed ones.
SET hashrel.enable_sort = off;
SELECT query, verify_order(query, 'BatchInput') FROM unnest(ARRAY[
  'SELECT * FROM items WHERE k < 90 ORDER BY id',
  $$SELECT word, id FROM items WHERE word LIKE '%w3%' ORDER BY id$$,
  'SELECT id + 1, NULL::int FROM items WHERE g = 1 ORDER BY id']) query;
SELECT query, properties(query, 'BatchInput', 'Parallel Aware') FROM unnest(ARRAY[
  'SELECT * FROM items', 'SELECT ctid AS place FROM items WHERE g = 1', 'SELECT id FROM items WHERE random() >= 0',
  'SELECT id FROM items WHERE 1 / (id - 9) < 1 LIMIT 3']) query;

-- An INSERT takes the tuples, also into a table with a dropped column.
CREATE TABLE copies (LIKE small);
INSERT INTO copies SELECT * FROM small WHERE v = 1;
ALTER TABLE copies DROP k;
INSERT INTO copies SELECT id, v FROM small WHERE v = 2;
SELECT v, count(*), sum(id) FROM copies GROUP BY v ORDER BY v;

-- A cursor keeps its plain scan.
BEGIN;
DECLARE rows CURSOR FOR SELECT id FROM copies WHERE v = 2;
FETCH 2 FROM rows;
FETCH BACKWARD 1 FROM rows;
DELETE FROM copies WHERE CURRENT OF rows RETURNING *;
COMMIT;

-- By the planner's own choice.
RESET hashrel.force;
\set some 'SELECT id FROM items WHERE k < 90'
EXPLAIN (COSTS OFF) :some;
CALL prefer_parallel_plans();
EXPLAIN (COSTS OFF) :some;
SET hashrel.enable_scan = off;
EXPLAIN (COSTS OFF) :some;

-- A CTE is read in batches, and takes a runtime filter that its other readers do not see.
RESET ALL;
SET search_path = suite;
SET hashrel.force = on;
SELECT verify($$WITH c AS MATERIALIZED (SELECT * FROM large)
  SELECT c.id + c.v, (SELECT count(*) FROM c) FROM c JOIN small s USING (k) WHERE c.v < 5 AND c.id::text ~ '1'$$, 'Filtered');
SELECT verify($$WITH c AS MATERIALIZED (SELECT repeat('x', CASE WHEN id % 900 = 0 THEN 70000 ELSE 3 END) AS long, * FROM large)
  SELECT length(a.long), a.v, b.k FROM c a JOIN c b USING (id)$$);
-- It is run no further than its rows are wanted.
SELECT verify($$WITH c AS MATERIALIZED (SELECT 1 / (id - 2000) AS q, * FROM large)
  SELECT c.id, q FROM c LEFT JOIN small s USING (id) LIMIT 1999$$);
