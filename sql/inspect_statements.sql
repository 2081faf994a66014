-- hashrel_explain(): the statements that it accepts, and from whom.
\pset format unaligned
\pset tuples_only on
\set ON_ERROR_ROLLBACK on
BEGIN;
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS hashrel;
CREATE SCHEMA inspect_statements;
SET search_path = inspect_statements, public;
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/explained.sql
SET hashrel.force = on;

CREATE TABLE a AS SELECT i AS k, i AS secret FROM generate_series(1, 100) i;
CREATE TABLE b AS SELECT i AS k FROM generate_series(1, 10) i;
CREATE SEQUENCE counter;

-- Nothing is run.
SELECT taken FROM explained_joins('SELECT nextval(''counter'') FROM a JOIN b USING (k);');
SELECT taken FROM explained_joins('INSERT INTO b SELECT k FROM a JOIN b USING (k)');
SELECT taken FROM explained_joins('UPDATE b SET k = 0 FROM a WHERE a.k = b.k');
SELECT taken FROM explained_joins('MERGE INTO b USING a ON a.k = b.k WHEN MATCHED THEN DELETE');
SELECT taken FROM explained_joins('CREATE TABLE c AS SELECT * FROM a JOIN b USING (k)');
SELECT taken FROM explained_joins('DECLARE c CURSOR FOR SELECT * FROM a JOIN b USING (k)');
SELECT is_called, (SELECT sum(k) FROM b), to_regclass('c') IS NULL,
       (SELECT count(*) FROM pg_cursors)
FROM counter;

-- Parameters need no values.
SELECT taken FROM explained_joins('SELECT * FROM a JOIN b USING (k) WHERE secret > $1');

-- EXECUTE gets the plan that it would run: with these values, or a generic one.
PREPARE prepared(boolean) AS SELECT * FROM a JOIN b USING (k) WHERE $1;
SELECT taken FROM explained_joins('EXECUTE prepared(1 < 2)');
SELECT taken FROM explained_joins('CREATE TABLE c AS EXECUTE prepared(true)');
SELECT count(*) FROM explained_joins('EXECUTE prepared(false)');
SET plan_cache_mode = force_generic_plan;
SELECT count(*) FROM explained_joins('EXECUTE prepared(false)');
RESET plan_cache_mode;
SELECT hashrel_explain('EXECUTE prepared');
SELECT hashrel_explain('EXECUTE prepared(now())');

-- REFRESH is not run either.
CREATE MATERIALIZED VIEW stored AS SELECT * FROM a JOIN b USING (k) WITH NO DATA;
SELECT relations, taken FROM explained_joins('REFRESH MATERIALIZED VIEW stored');
SELECT count(*) FROM explained_joins('REFRESH MATERIALIZED VIEW stored WITH NO DATA');
SELECT relispopulated FROM pg_class WHERE oid = 'stored'::regclass;
SELECT hashrel_explain('REFRESH MATERIALIZED VIEW a');

-- A rule's queries are the statement's.
CREATE RULE more AS ON INSERT TO a
  DO ALSO (NOTIFY inserted; INSERT INTO b SELECT x.k FROM b x JOIN b y USING (k));
SELECT relations, taken FROM explained_joins('INSERT INTO a VALUES (1)');

SELECT hashrel_explain(NULL);
SELECT hashrel_explain(' -- nothing');
SELECT hashrel_explain('SELECT 1; SELECT 2');
SELECT hashrel_explain('DROP TABLE a');
SELECT hashrel_explain('EXPLAIN ANALYZE DELETE FROM a');
SELECT hashrel_explain('CREATE TABLE c AS EXECUTE missing');
SELECT hashrel_explain('SELECT * FROM a JOIN missing USING (k)');

-- The caller's privileges count, down to the column.
CREATE ROLE regress_hashrel_reader;
GRANT USAGE ON SCHEMA inspect_statements TO regress_hashrel_reader;
GRANT SELECT (k) ON a TO regress_hashrel_reader;
CREATE VIEW hidden AS SELECT 1 AS k;
SET ROLE regress_hashrel_reader;
SELECT taken FROM explained_joins('SELECT k FROM a x JOIN a y USING (k)');
SELECT taken FROM explained_joins('SELECT x.secret FROM a x JOIN a y USING (k)');
SELECT taken FROM explained_joins('SELECT k FROM a JOIN b USING (k)');
SELECT taken FROM explained_joins('SELECT k FROM a JOIN hidden USING (k)');
SELECT taken FROM explained_joins('DELETE FROM a');
SELECT taken FROM explained_joins('REFRESH MATERIALIZED VIEW stored');

-- But those of its owner count for a materialized view, and only for that.
RESET ROLE;
ALTER MATERIALIZED VIEW stored OWNER TO regress_hashrel_reader;
SELECT taken FROM explained_joins('REFRESH MATERIALIZED VIEW stored');
GRANT SELECT ON a, b TO regress_hashrel_reader;
SELECT taken, current_user = session_user, current_setting('search_path')
FROM explained_joins('REFRESH MATERIALIZED VIEW stored');
ROLLBACK;
