-- The batch sort, and the first rows of a sort or of each group.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/ordering.sql

-- Each class of key, in each direction.
SELECT key, verify_order(format('SELECT id FROM items ORDER BY %s, id', key))
FROM unnest('{k,big DESC,price,half DESC NULLS LAST,at NULLS FIRST,word DESC,token,pair,span}'::text[]) key;
SELECT verify_order('SELECT * FROM items ORDER BY g DESC, word, price NULLS FIRST, id DESC');
SELECT verify_order('SELECT word FROM items ORDER BY word USING ~>~');

-- Values at the ends of their words, and those that words cannot tell apart.
CREATE TABLE ends AS
SELECT id, (ARRAY[NULL, -9223372036854775808, 9223372036854775807, 0])[1 + id % 4] AS i,
  ('{NaN,Infinity,-Infinity,0,-0,1e-320,NULL}'::float8[])[1 + id % 7] AS f,
  ('{NaN,Infinity,-Infinity,0,1e300,-1e300,1e-300,1.00000000000000000001,1.00000000000000000002,1.0,1.00}'::numeric[])[1 + id % 11] AS n,
  repeat('prefix ', id % 3 * 500) || id % 13 AS long, (id % 5 || repeat(' ', id % 3))::char(6) AS padded
FROM generate_series(1, 900) id;
SELECT key, verify_order(format('SELECT id FROM ends ORDER BY %s, id', key))
FROM unnest('{i,i DESC,i NULLS FIRST,f,f DESC,n,n DESC,long,padded}'::text[]) key;

-- Limits.
SELECT ending, verify_order('SELECT id, word FROM items ORDER BY ' || ending) FROM unnest(ARRAY[
  'k, id LIMIT 5', 'word DESC, id LIMIT 40 OFFSET 2000', 'id LIMIT NULL OFFSET 2990',
  'id LIMIT 9223372036854775807 OFFSET 2990', 'id LIMIT -1', 'price, id LIMIT (SELECT 3)']) ending;
SELECT verify_order('SELECT g FROM items ORDER BY g DESC NULLS LAST FETCH FIRST 500 ROWS WITH TIES');
SELECT properties('SELECT id FROM large ORDER BY id LIMIT 3', 'BatchSort', 'Sort Key', 'Sort Method', 'Filtered');
SET plan_cache_mode = force_generic_plan;
PREPARE page (int, int) AS SELECT id FROM items ORDER BY k DESC, id LIMIT $1 OFFSET $2;
EXECUTE page (2, 7);
SELECT executed('EXECUTE page (2, 7)');
SELECT node->>'Sort Method' FROM ran('BatchSort') node;
RESET plan_cache_mode;

-- The threshold must not spare a row its error.
SELECT verify_order('SELECT id, 1 / (id - 5900) FROM large ORDER BY id LIMIT 3');

-- The first rows of each group.
SELECT verify_order('SELECT DISTINCT ON (k) k, id, repeat(''x'', id % 9) FROM large ORDER BY k, id DESC');
SELECT verify_order('SELECT DISTINCT ON (word, g) word, g, id FROM items ORDER BY g, word, price, id');
SELECT ranking, verify_order(format(
  'SELECT k, v, n FROM (SELECT k, v, %s OVER (PARTITION BY k ORDER BY v) AS n FROM large) s
   WHERE n < 3 ORDER BY 1, 2, 3', ranking))
FROM unnest('{row_number(),rank(),dense_rank()}'::text[]) ranking;
SELECT properties('SELECT DISTINCT ON (g) id FROM items ORDER BY g, id', 'BatchSort', 'Group Key', 'Cut');

-- Not if another function needs the later rows.
SELECT properties($$SELECT * FROM (SELECT rank() OVER w AS n, lead(id) OVER w FROM items
  WINDOW w AS (PARTITION BY g ORDER BY id)) s WHERE n < 3$$, 'BatchSort', 'Cut');

-- Memory.
SET work_mem = '64kB';
SELECT properties('SELECT * FROM items ORDER BY token', 'BatchSort', 'Sort Method', 'Within Budget');
SET temp_file_limit = '2MB';
SELECT properties('SELECT * FROM items ORDER BY token', 'BatchSort', 'Sort Method');
RESET temp_file_limit;

-- A rescan sorts again only if its input has changed.
CREATE SEQUENCE calls;
SET enable_material = off;
SELECT count(*), sum(s.id) FROM generate_series(1, 3) n LEFT JOIN
  (SELECT id FROM items WHERE nextval('calls') > 0 ORDER BY k, id OFFSET 0) s ON s.id % 3 < n;
SELECT currval('calls');
RESET enable_material;
SET work_mem = '4MB';
SET hashrel.enable_subqueries = off;
SELECT verify_order('SELECT n, (SELECT id FROM items WHERE id > n * 600 ORDER BY k, id LIMIT 1) FROM generate_series(1, 6) n');
RESET hashrel.enable_subqueries;

-- Whoever goes back in the rows needs PostgreSQL's sort.
BEGIN;
DECLARE back SCROLL CURSOR FOR SELECT id FROM items ORDER BY k, id;
MOVE 10 IN back;
FETCH BACKWARD 2 FROM back;
COMMIT;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT properties('SELECT a.id FROM items a JOIN small b USING (k)', 'BatchSort', 'Sort Method');
RESET enable_hashjoin;
RESET enable_nestloop;

-- So does an aggregate that shows the order of ties.
SET enable_hashagg = off;
SELECT properties($$SELECT g, string_agg(word, '') FROM items GROUP BY g$$, 'BatchSort', 'Sort Method');
RESET enable_hashagg;

-- By the planner's own choice, and in workers.
RESET hashrel.force;
SELECT properties('SELECT * FROM items ORDER BY at, id', 'BatchSort', 'Sort Key', 'Sort Method');
SELECT properties('SELECT * FROM small ORDER BY k, id', 'BatchSort', 'Sort Method');
CALL prefer_parallel_plans();
SELECT properties('SELECT id FROM items ORDER BY at DESC NULLS LAST, id', 'BatchSort', 'Sort Key', 'Parallel Aware');
SET hashrel.enable_sort = off;
SELECT properties('SELECT id FROM items ORDER BY at, id', 'BatchSort', 'Sort Key');
