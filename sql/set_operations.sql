-- UNION, INTERSECT and EXCEPT as groupings.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/ordering.sql

SELECT operation, verify_order(format(
  $$SELECT g, word FROM items WHERE id %% 3 > 0 %s SELECT v, repeat('w', k %% 23) || id %% 41 FROM large ORDER BY 1, 2$$,
  operation), 'BatchSetOp')
FROM unnest('{UNION,INTERSECT,INTERSECT ALL,EXCEPT,EXCEPT ALL}'::text[]) operation;
SELECT query, verify_order(query || ' ORDER BY 1', 'BatchSetOp') FROM unnest(ARRAY[
  'SELECT g FROM items EXCEPT ALL SELECT v FROM small',
  'SELECT k FROM items EXCEPT SELECT k FROM large EXCEPT SELECT id::int8 + 600 FROM small',
  '(SELECT k FROM items UNION SELECT id FROM small UNION SELECT -1) INTERSECT SELECT k - 1 FROM large',
  'SELECT pair FROM items WHERE id < 0 EXCEPT SELECT pair FROM items',
  'SELECT pair FROM items EXCEPT SELECT pair FROM items WHERE id < 0',
  'SELECT k::money FROM items UNION SELECT k::money FROM small',
  'SELECT k FROM items UNION ALL SELECT k FROM small']) query;

-- With a parameter, each run starts afresh.
SELECT verify_order($$SELECT n, (SELECT count(*) FROM (SELECT k FROM large EXCEPT SELECT k FROM small WHERE v < n) s)
  FROM generate_series(1, 4) n$$, 'BatchSetOp');

-- EXPLAIN finds the columns.
SELECT explain_joins('VERBOSE', 'SELECT k FROM small EXCEPT SELECT v FROM large', '{}');
SELECT node->>'Command' FROM nodes() node WHERE node->>'Custom Plan Provider' = 'BatchSetOp' AND node ? 'Output';

SET work_mem = '64kB';
SELECT properties('SELECT id, token FROM items EXCEPT SELECT k, token FROM items', 'BatchSetOp', 'Spilled', 'Within Budget');
SET work_mem = '4MB';

-- By the planner's own choice.
RESET hashrel.force;
CALL prefer_parallel_plans();
\set both 'SELECT k FROM items INTERSECT SELECT k FROM large'
SELECT properties(:'both', 'BatchSetOp', 'Command', 'Parallel Aware');
SET hashrel.enable_setop = off;
SELECT properties(:'both', 'BatchSetOp', 'Command');
