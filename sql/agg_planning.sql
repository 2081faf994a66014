-- When the planner takes the batch aggregate, and what it says if it does not.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS hashrel;
RESET client_min_messages;
CREATE FUNCTION reasons(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT concat_ws(' | ', relations, step, taken, regexp_replace(reason, '[0-9.]{3,}', 'N', 'g'), setting)
  FROM hashrel_explain_aggregates(query)
$$;
SET hashrel.force = off;

EXPLAIN (COSTS OFF) SELECT g, sum(price) FROM facts f GROUP BY g HAVING count(*) > 1;
SELECT executed('SELECT g, k % 2, count(*) FROM facts GROUP BY 1, 2', 'Partial Mode', 'Groups', 'Disk Usage');
SELECT reasons('SELECT DISTINCT n FROM (SELECT count(*) AS n FROM facts f JOIN small USING (k) GROUP BY f.id) s');

-- Core takes an expression to have a value for each row, and would sort them all.
SET work_mem = '64kB';
SELECT planned('SELECT id / 1000, sum(price) FROM facts GROUP BY 1 ORDER BY 1', 'Input');
SET work_mem = '4MB';

-- Small inputs, the ends of an index and the first groups in its order stay with core.
CREATE INDEX ON facts (k);
SELECT reasons(query) FROM unnest(ARRAY[
  'SELECT v, count(*) FROM small GROUP BY v',
  'SELECT count(*) FROM facts WHERE k = 7',
  'SELECT min(k), max(k) FROM facts',
  'SELECT k, sum(price) FROM facts GROUP BY k ORDER BY k LIMIT 3']) query;

-- A range that a parameter bounds may be tiny, whatever the estimate.  It is not
-- set up for at each outer row, and gets no workers that core would not start.
CREATE TABLE series AS SELECT id, id % 5 AS g FROM generate_series(1, 60000) id;
CREATE INDEX ON series (id);
VACUUM ANALYZE series;
SELECT reasons('SELECT (SELECT count(DISTINCT g) FROM series WHERE id > s.id * 1000) FROM small s WHERE id = 60');
SELECT reasons('SELECT (SELECT count(DISTINCT n) FROM generate_series(1, v) n) FROM small');
CREATE TABLE later_series () INHERITS (series);
ANALYZE series, later_series;
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL min_parallel_index_scan_size = 0;
SET LOCAL parallel_setup_cost = 10;
SET LOCAL enable_parallel_append = off;
SET LOCAL parallel_tuple_cost = 0.03;
SELECT planned(format('SELECT id / 9, count(*) FROM series WHERE id > %s GROUP BY 1', bound))
FROM unnest(ARRAY['40000', '(SELECT 40000)']) bound;
SET LOCAL hashrel.enabled = off;
SELECT planned('SELECT id / 9, count(*) FROM series WHERE id > (SELECT 40000) GROUP BY 1');
SELECT count(*) AS gathers FROM nodes() node WHERE node ? 'Workers Planned';
COMMIT;
DROP TABLE later_series;

-- Columns that nothing reads take no room in a group.
ALTER TABLE series ADD PRIMARY KEY (id), ADD note char(2000);
SELECT planned('SELECT n FROM (SELECT s.*, count(*) AS n FROM series s LEFT JOIN large l ON l.k = s.g
  GROUP BY s.id OFFSET 0) q', 'Group Key');

SET work_mem = '64kB';
SELECT reasons('SELECT g, array_agg(word) FROM facts GROUP BY g');
SET work_mem = '4MB';

-- Over a costly input all plans cost alike, but only a sorted one can stop early.
CREATE FUNCTION costly(int) RETURNS bool LANGUAGE plpgsql STABLE COST 1000 AS 'BEGIN RETURN true; END';
CREATE TABLE ordered AS SELECT id, id / 10 AS k FROM generate_series(1, 50000) id;
CREATE INDEX ON ordered (k);
VACUUM ANALYZE ordered;
SELECT query, verify(query), scan_of('ordered')->'Actual Rows' < '100' AS stops_early
FROM unnest(ARRAY[
  'SELECT k, count(*) FROM ordered WHERE costly(id) GROUP BY k ORDER BY k, count(*) LIMIT 5',
  'SELECT * FROM (SELECT k, count(*) FROM ordered WHERE costly(id) GROUP BY k) s ORDER BY k LIMIT 5',
  'SELECT * FROM (SELECT DISTINCT k FROM ordered WHERE costly(id)) s ORDER BY k LIMIT 5',
  'SELECT k, count(*) FROM ordered WHERE costly(id) GROUP BY k ORDER BY count(*), k LIMIT 5']) query;

-- What the node cannot do, even when forced.
SET hashrel.force = on;
SELECT reasons(query) FROM unnest(ARRAY[
  'SELECT rank(2) WITHIN GROUP (ORDER BY g) FROM facts',
  'SELECT array_agg(DISTINCT free) FROM facts',
  'SELECT sum(random()) FROM facts',
  'SELECT count(*) FROM facts GROUP BY random()',
  'SELECT sum((SELECT v FROM small WHERE small.id = facts.id)) FROM facts',
  'SELECT count(*) FROM facts GROUP BY g::bit(3)',
  'SELECT sum(half) FROM facts GROUP BY ROLLUP (g)',
  'SELECT DISTINCT ON (g) k FROM facts',
  'SELECT DISTINCT rank() OVER (ORDER BY g) FROM facts',
  'SELECT count(r) FROM (SELECT (g, k) AS r FROM facts OFFSET 0) s',
  (SELECT format('SELECT %s FROM facts', string_agg(format('sum(id + %s)', n), ', '))
   FROM generate_series(1, 500) n)]) query;

-- The settings that switch it off.
SET hashrel.enable_aggregate = off;
SELECT reasons('SELECT count(*) FROM large JOIN small USING (k)');
SELECT planned('SELECT count(*) FROM large JOIN small USING (k)');
SELECT count(*) FROM joins();
RESET hashrel.enable_aggregate;
SET enable_hashagg = off;
SELECT reasons('SELECT count(*) FROM (SELECT FROM facts GROUP BY g) s');
RESET enable_hashagg;
SET hashrel.enabled = off;
SELECT reasons('SELECT count(*) FROM facts');

SELECT reasons('VACUUM');
