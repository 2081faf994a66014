-- Reading a heap table a page at a time.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- Keys behind NULLs, columns of every alignment, and dropped and added columns.
CREATE TABLE layout AS
SELECT id, nullif(v, 3)::int2 AS short, id AS doomed, repeat('x', nullif(id % 200, 5)) AS label,
  v = 1 AS flag, k, md5(id::text)::uuid AS token, nullif(v, 2) * 1.5 AS amount, id::int8 AS v
FROM large WHERE id <= 2000;
ALTER TABLE layout DROP doomed, ADD absent int, ADD added int DEFAULT 400,
  ADD note text DEFAULT 'old';
INSERT INTO layout (id, k, absent, added, note)
SELECT id, k, k, nullif(k, 401), 'new' FROM large WHERE id BETWEEN 2001 AND 3000;
ANALYZE layout;
SELECT key, verify(format('SELECT s.*, b.id AS b_id FROM layout s JOIN small b ON s.%I = b.k', key),
  'Build Side')
FROM unnest('{k,v,absent,added}'::text[]) key;
SELECT verify($$SELECT s.id AS s_id, b.* FROM large s JOIN layout b
  ON s.id = b.added AND b.id % 10 = 0$$, 'Build Side');

-- Dead rows, emptied pages, rolled-back changes and a transaction's own.
CREATE TABLE churned WITH (autovacuum_enabled = off, fillfactor = 80) AS TABLE large;
ANALYZE churned;
DELETE FROM churned WHERE id BETWEEN 1000 AND 2000 OR id % 3 = 0;
UPDATE churned SET k = k + 1 WHERE v = 1;
\set join 'SELECT s.*, b.id AS b_id FROM churned s JOIN small b USING (k)'
SELECT verify(:'join');
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE churned SET k = 400 WHERE v = 2;
SELECT verify(:'join');
ROLLBACK;
VACUUM churned;
SELECT verify(:'join');

-- The scan that we stand in for keeps its counts, in EXPLAIN and in pg_stat.
SELECT count(*) FILTER (WHERE v < 3 AND id % 2 <> 0), count(*) FROM large;
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('large'::regclass) AS rows_before,
  pg_stat_get_xact_numscans('large'::regclass) AS scans_before \gset
SELECT executed($$SELECT * FROM large s LEFT JOIN small b USING (k)
  WHERE s.v < 3 AND s.id % 2 <> 0$$);
SELECT (scan->'Actual Rows')::int, scan->'Rows Removed by Filter', scan->'Actual Loops'
FROM scan_of('large') scan;
SELECT pg_stat_get_xact_tuples_returned('large'::regclass) - :rows_before,
  pg_stat_get_xact_numscans('large'::regclass) - :scans_before;
COMMIT;

-- What can fail is not run on rows that the scan's conditions reject.
SELECT verify($$SELECT s.id FROM large s JOIN small b ON 600 / s.v = 600 / b.v
  WHERE s.v <> 0 AND b.v <> 0 AND b.id < 10$$);
CREATE TABLE texts AS
SELECT id, CASE WHEN v = 0 THEN 'none' ELSE k::text END AS k FROM large;
ANALYZE texts;
SELECT verify($$SELECT s.id FROM texts s JOIN small b ON s.k::int = b.k WHERE s.k ~ '^\d+$'$$);
SELECT count(*) FROM texts s JOIN small b ON s.k::int = b.k;

-- Nor on rows beyond a LIMIT, though they are on the same page.
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT verify($$SELECT s.id FROM large s LEFT JOIN small b ON 100 / (10 - s.id) = b.id LIMIT 5$$);
SELECT verify($$SELECT s.id FROM large s JOIN small b USING (id)
  WHERE 100 / (10 - s.id) > 0 LIMIT 5$$);
SELECT verify($$SELECT s.id FROM large s JOIN small b
  ON s.id = b.id AND 100 / (10 - s.id) > b.v LIMIT 5$$);
SELECT verify($$SELECT 100 / (10 - s.id) + b.v FROM large s JOIN small b USING (id) LIMIT 5$$);

-- A volatile condition runs once for each row that is needed, matched or not.
CREATE SEQUENCE calls;
SELECT executed($$SELECT * FROM large s JOIN small b USING (k) WHERE nextval('calls') + s.id > 0$$);
SELECT currval('calls');
ALTER SEQUENCE calls RESTART;
SELECT executed($$SELECT * FROM large s JOIN small b USING (id)
  WHERE nextval('calls') + s.id > 0 LIMIT 5$$);
SELECT currval('calls');
ALTER SEQUENCE calls RESTART;
SELECT executed($$SELECT * FROM large s JOIN small b
  ON s.id = b.id AND nextval('calls') + s.v > b.v - 9 LIMIT 5$$);
SELECT currval('calls');

-- A UNION ALL that tags its rows stays in the pipeline.  A runtime filter can
-- run there, if its keys are columns of the table.
CREATE TABLE tagged_rows AS SELECT g AS id, g % 500 AS k FROM generate_series(1, 5000) g;
CREATE TABLE tags AS SELECT g AS k, 'first'::text AS tag FROM generate_series(1, 9) g;
ANALYZE tagged_rows, tags;
SELECT condition, verify(format($$SELECT s.* FROM (
    SELECT id, k, 'first' AS tag, NULL::numeric AS n FROM tagged_rows UNION ALL
    SELECT id, 7, 'second', 1.5 FROM tagged_rows) s JOIN tags b ON %s$$, condition),
  'Stream', 'Filtered')
FROM unnest(ARRAY['s.k = b.k', 's.k = b.k AND s.tag = b.tag']) condition;
