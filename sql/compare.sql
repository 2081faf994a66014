-- hashrel_compare(): what it reports, what it refuses, and what it leaves behind.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
SET client_min_messages = error;
DROP EXTENSION IF EXISTS hashrel;
CREATE EXTENSION hashrel;
RESET client_min_messages;

CREATE FUNCTION compared(query text) RETURNS text LANGUAGE sql AS $$
  SELECT format('node ran: %s, same rows: %s, %s rows', node_ran, same_rows, row_count)
  FROM hashrel_compare(query, 1)
$$;
CREATE FUNCTION is_on() RETURNS boolean LANGUAGE sql STABLE
RETURN current_setting('hashrel.enabled')::boolean;

\set join 'SELECT s.id, b.v FROM large s JOIN small b USING (k)'
SELECT verify(:'join');
SELECT compared(:'join');
SELECT compared('SELECT v, sum(id) FROM large GROUP BY v');
SELECT compared('SELECT (SELECT s.k FROM large s WHERE s.id > b.id LIMIT 1) FROM small b');
SELECT compared('TABLE small');
SELECT compared('SELECT FROM small');
PREPARE prepared(int) AS :join WHERE s.id <= $1;
SELECT verify(:'join' || ' WHERE s.id <= 400');
SELECT compared('EXECUTE prepared(400)');

-- A node that is planned need not run, and one that runs may be in a function.
SELECT compared(:'join' || ' WHERE (SELECT false)');
CREATE FUNCTION join_inside() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM large JOIN small USING (k);
END $$;
SELECT compared('SELECT join_inside()');

-- Each time is its own side's.
SELECT stock_ms >= 100, abs(speedup * hashrel_ms / stock_ms - 1) < 0.1
FROM hashrel_compare('SELECT pg_sleep(CASE WHEN is_on() THEN 0 ELSE 0.1 END)', 1);
SELECT hashrel_ms >= 50
FROM hashrel_compare('SELECT pg_sleep(CASE WHEN is_on() THEN 0.05 ELSE 0 END)', 1);

-- Only the order of rows may differ.
SELECT difference, same_rows
FROM (VALUES
  ('order', '(1), (2), (2)', '(2), (1), (2)'),
  ('repeats', '(1), (1), (2)', '(1), (2), (2)'),
  ('pairs of repeats', '(1), (1)', '(2), (2)'),
  ('scale', '(1.0)', '(1.00)'),
  ('NULL', '(NULL)', '('''')'),
  ('place of NULL', '(NULL::int, 1)', '(1, NULL::int)'),
  ('columns', '(1, 2)', '(2, 1)'),
  ('border', '(''ab'', ''c'')', '(''a'', ''bc'')'),
  ('partners', '(1, 2), (3, 4)', '(1, 4), (3, 2)')) cases (difference, off, "on"),
  hashrel_compare(format('SELECT * FROM (VALUES %s) v WHERE NOT is_on() UNION ALL
                          SELECT * FROM (VALUES %s) v WHERE is_on()', off, "on"), 1);

-- Nothing is written, not even by a function or to a temporary table.
SELECT compared('DELETE FROM small');
SELECT compared('SELECT * INTO copy FROM small');
SELECT compared('CREATE TABLE copy AS SELECT count(*) FROM small'), to_regclass('copy');
SELECT compared('CREATE TABLE copy AS WITH gone AS (DELETE FROM small RETURNING id) TABLE gone');
SELECT compared('CREATE TABLE copy AS SELECT 1 / (id - id) FROM small WITH NO DATA');
SELECT compared('SELECT * FROM small FOR UPDATE');
SELECT compared('SELECT * FROM (SELECT * FROM small FOR SHARE) s');
SELECT compared('WITH gone AS (DELETE FROM small RETURNING id) TABLE gone');
SELECT compared('DROP TABLE small');
PREPARE deletion AS DELETE FROM small;
SELECT compared('EXECUTE deletion');
CREATE SEQUENCE counter;
SELECT compared('SELECT nextval(''counter'')');
SELECT compared('EXECUTE prepared(nextval(''counter''))');
CREATE TEMP TABLE notes (n int);
CREATE FUNCTION write_to(target regclass) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('INSERT INTO %s VALUES (0)', target);
END $$;
SELECT compared('SELECT write_to(''small'')');
SELECT compared('SELECT write_to(''notes'')');
SELECT (SELECT count(*) FROM small), (SELECT count(*) FROM notes), is_called FROM counter;

SELECT compared(NULL);
SELECT compared('SELECT 1; SELECT 2');
SELECT compared('SELECT $1');
DO $$
DECLARE
  hint text;
BEGIN
  PERFORM hashrel_compare('SELECT $1');
EXCEPTION WHEN undefined_parameter THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RAISE NOTICE '%', hint;
END $$;
SELECT hashrel_compare('SELECT 1', 0);
SELECT hashrel_compare('SELECT 1', NULL);

-- Settings are as they were, after an error or a cancel too.
SET hashrel.enabled = off;
BEGIN;
SELECT compared('SELECT set_config(''work_mem'', ''5MB'', false) FROM large JOIN small USING (k)');
DO $$
BEGIN
  PERFORM hashrel_compare('SELECT 1 / (NOT is_on())::int');
EXCEPTION WHEN division_by_zero THEN
  RAISE NOTICE '%', SQLERRM;
END $$;
DO $$
BEGIN
  PERFORM hashrel_compare('SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)');
EXCEPTION WHEN query_canceled THEN
  RAISE NOTICE '%', SQLERRM;
END $$;
SELECT is_on(), current_setting('work_mem'), current_setting('transaction_read_only');

-- It sees what its caller's transaction has written.
DELETE FROM small WHERE id > 10;
SELECT compared('TABLE small');
ROLLBACK;
RESET hashrel.enabled;

-- The caller's rights and row policies apply.
CREATE ROLE regress_hashrel_comparer;
GRANT SELECT ON small TO regress_hashrel_comparer;
ALTER TABLE small ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON small USING (id <= 7);
SET ROLE regress_hashrel_comparer;
SELECT compared('TABLE small');
SELECT compared(:'join');
RESET ROLE;
DROP OWNED BY regress_hashrel_comparer;
DROP ROLE regress_hashrel_comparer;

-- A parallel plan has its workers: the leader would return no row.
CALL prefer_parallel_plans();
SET parallel_leader_participation = off;
CREATE FUNCTION in_worker(leader int, id int) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE
AS 'BEGIN RETURN pg_backend_pid() <> leader; END';
SELECT compared(format('%s WHERE in_worker(%s, s.id)', :'join', pg_backend_pid()));
DROP EXTENSION hashrel;
