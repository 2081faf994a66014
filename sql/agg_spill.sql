-- More groups than fit in memory are spilled, and each comes out once.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

SET work_mem = '64kB';
CREATE FUNCTION verify_spill(query text) RETURNS text LANGUAGE sql
  RETURN verify(query, 'Spilled', 'Within Budget');

-- States that can be merged are flushed, with what they refer to.
SELECT verify_spill(format('SELECT %1$s, count(*), sum(price) FROM facts GROUP BY %1$s', keys))
FROM unnest(ARRAY['id', 'k', 'big', 'word, g']) keys;
SELECT verify(format('SELECT k, %s, sum(1e40 * id) FROM facts GROUP BY k', :'exact'), 'Spilled');
SELECT verify_spill('SELECT DISTINCT k, word FROM facts');

-- Other aggregates still meet their rows in order.
SET enable_sort = off;
SELECT verify($$SELECT k, sum(id * 0.1::float8), string_agg(word, ',') FILTER (WHERE flag), count(*)
  FROM facts GROUP BY k$$, 'Spilled');

-- A group keeps the first of its equal keys, and the last of its equal extremes.
SELECT verify('SELECT round(k, id % 3) AS k, max(round(1, id % 5)) FROM facts GROUP BY 1', 'Spilled');
RESET enable_sort;

-- Distinct values spill even if the groups are few.
SELECT verify_spill('SELECT count(DISTINCT big), sum(id) FROM facts');
SELECT verify('SELECT k, count(DISTINCT big), count(DISTINCT word) AS words FROM facts GROUP BY k', 'Spilled');
SELECT verify('SELECT g, k, count(*), max(word) FROM facts GROUP BY ROLLUP (k, g)', 'Spilled');

-- Keys that are larger than a block, or than the whole budget.
SELECT verify($$SELECT md5(key), count(*) FROM (SELECT repeat(id % 100 || 'x', id % 100 * 300) AS key
  FROM facts WHERE id < 300) s GROUP BY key$$, 'Spilled');

-- Buckets that hashing cannot split still get finished.
SET hashrel.debug_collide_hashes = on;
SELECT verify('SELECT k, count(*) FROM facts GROUP BY k', 'Spilled');
SELECT verify('SELECT k, sum(half) FROM facts GROUP BY k', 'Spilled');
RESET hashrel.debug_collide_hashes;

-- A table in which no rows meet gives way to smaller ones.
SET work_mem = '1MB';
SELECT verify($$SELECT count(*), sum(total), max(n) FROM (SELECT count(*) AS n, sum(id::int8) AS total
  FROM generate_series(1, 150000) id GROUP BY id % 100000) s$$, 'Spilled', 'Within Budget');
SET work_mem = '64kB';

-- Stopping early, and starting over.
SELECT verify('SELECT count(*) FROM (SELECT id, sum(g) FROM facts GROUP BY id LIMIT 5) s', 'Spilled');
SELECT verify($$SELECT n, (SELECT count(*) FROM (SELECT id FROM facts GROUP BY id LIMIT 2000 * n) s)
  FROM generate_series(1, 3) n$$, 'Spilled', 'Input Loops');

\set VERBOSITY sqlstate
SET temp_file_limit = '10kB';
SELECT id, count(*) FROM facts GROUP BY id;
