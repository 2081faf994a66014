-- Window functions over the batch sort.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/ordering.sql

CREATE FUNCTION verify_window(calls text, definition text) RETURNS text LANGUAGE sql AS $$
  SELECT verify_order(format('SELECT id, %s FROM items WINDOW w AS (%s) ORDER BY id',
                             replace(calls, '@', 'OVER w'), definition), 'BatchWindow')
$$;

-- Partitions that are smaller than a batch, that are larger, and none.
SELECT definition, verify_window(
  'rank() @, dense_rank() @, percent_rank() @, cume_dist() @, sum(price) @, count(k) @, max(at) @', definition)
FROM unnest(ARRAY['PARTITION BY k ORDER BY g', 'PARTITION BY g > 1 ORDER BY word DESC',
                  'ORDER BY price', 'PARTITION BY word, token']) definition;
SELECT definition, verify_window(
  'row_number() @, ntile(7) @, lag(word) @, lead(price, 1500) @, lag(k, -2, id) @,
   first_value(word) @, last_value(at) @, nth_value(id, 3) @', definition)
FROM unnest(ARRAY['PARTITION BY k ORDER BY id', 'PARTITION BY g > 1 ORDER BY at, id', 'ORDER BY word, id']) definition;

-- Frames.
SELECT frame, verify_window(
  'sum(price) @, avg(big) @, min(k) @, count(*) FILTER (WHERE half > 0) @, first_value(id) @, last_value(word) @',
  'PARTITION BY g > 1 ORDER BY id ' || frame)
FROM unnest(ARRAY['ROWS UNBOUNDED PRECEDING', 'ROWS 3 PRECEDING', 'ROWS BETWEEN 40 PRECEDING AND 90 FOLLOWING',
  'ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING', 'ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING',
  'ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING', 'ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING']) frame;
SELECT verify_window('sum(half / 3) @, stddev(k) @', 'PARTITION BY g ORDER BY id');

-- These stay PostgreSQL's.
SELECT calls, frame, verify_window(calls, 'PARTITION BY g ORDER BY id ' || frame)
FROM (VALUES ('sum(k) @', 'RANGE 9 PRECEDING'), ('sum(k) @', 'ROWS 2 PRECEDING EXCLUDE CURRENT ROW'),
             ('sum(half) @', 'ROWS 2 PRECEDING'), ('bit_or(k) @', ''), ('lag(id, k % 3) @', ''),
             ('lag(1 / id) @', '')) v (calls, frame);

-- Several windows, with conditions on them.
SELECT verify_order($$SELECT * FROM (
  SELECT id, row_number() OVER (PARTITION BY g ORDER BY id) AS a, rank() OVER (PARTITION BY g, k ORDER BY price) AS b,
         sum(k) OVER (PARTITION BY g) AS c FROM items) s
  WHERE a <= 300 AND b = 1 ORDER BY id$$, 'BatchWindow');
SELECT verify_order($$SELECT id, (SELECT count(*) FROM small) + sum(k) OVER (PARTITION BY g) FROM items ORDER BY id$$,
  'BatchWindow');

-- A subquery's own condition stays in the pipeline, also if it has no kernel.
SET hashrel.enable_subqueries = off;
SELECT verify_order($$SELECT n, (SELECT count(*) FROM (SELECT rank() OVER (ORDER BY k) AS r FROM small WHERE v < n) s
  WHERE r::text ~ '1') FROM generate_series(1, 3) n$$, 'BatchWindow');
RESET hashrel.enable_subqueries;

-- An error comes where stock meets it, and not past the rows that are fetched.
SELECT verify_window('sum(1 / (id - 2000)) @', 'ORDER BY id');
CREATE TABLE huge AS SELECT id, CASE WHEN id > 1500 THEN 1e308::float8 ELSE id END AS x FROM items;
SELECT verify_order('SELECT sum(x) OVER (ORDER BY id) FROM huge LIMIT 1501', 'BatchWindow');
SELECT verify_order('SELECT sum(x) OVER (ORDER BY id) FROM huge LIMIT 1502', 'BatchWindow');

-- A partition that does not fit in memory.
SET work_mem = '64kB';
SELECT properties('SELECT *, count(*) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM items',
  'BatchWindow', 'Spilled', 'Within Budget');
SET work_mem = '4MB';

-- By the planner's own choice, in workers if there are partitions to share.
RESET hashrel.force;
CALL prefer_parallel_plans();
\set running 'SELECT sum(n) FROM (SELECT count(k) OVER (%s ORDER BY id) AS n FROM items) s'
SELECT properties(format(:'running', 'PARTITION BY k'), 'BatchSort', 'Group Key', 'Parallel Aware');
SELECT count(*) FROM ran('BatchWindow');
SELECT properties(format(:'running', ''), 'BatchSort', 'Group Key');
SET hashrel.enable_window = off;
SELECT properties(format(:'running', 'PARTITION BY k'), 'BatchWindow', 'Spilled');
