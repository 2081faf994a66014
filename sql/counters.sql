-- pg_stat_hashrel counts the work of every process once.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
SET client_min_messages = error;
DROP EXTENSION IF EXISTS hashrel;
CREATE EXTENSION hashrel;
RESET client_min_messages;

-- The counters that a statement leaves above zero.
CREATE FUNCTION counted(statement text) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
  PERFORM hashrel_stat_reset();
  EXECUTE statement;
  RETURN (SELECT jsonb_object_agg(key, CASE key WHEN 'spill_bytes' THEN '"some"' ELSE value END)
          FROM hashrel_stat() s, jsonb_each(to_jsonb(s))
          WHERE jsonb_typeof(value) = 'number' AND value > '0');
END $$;

-- A left join drops no row before it is streamed, and "id" is never NULL.
\set join 'SELECT s.v, b.v FROM large s LEFT JOIN small b USING (id)'
SELECT counted(:'join');
SELECT counted('EXPLAIN ANALYZE ' || :'join');
SELECT counted(format('%s; %1$s', :'join'));
SELECT counted('EXPLAIN ' || :'join');
SET hashrel.enabled = off;
SELECT counted(:'join');
RESET hashrel.enabled;

\set aggregate 'SELECT k, count(*) FROM large GROUP BY k'
SELECT counted(:'aggregate');

-- 300 rows have 5 values of "v".  A forced node hashes after the first scan.
SELECT counted('SELECT (SELECT s.k FROM large s WHERE s.id = b.v) FROM small b');

-- The planner expects the condition to pass one row in 200.
\set surprise 'SELECT s.v, b.v FROM large s LEFT JOIN large b ON b.id = s.id AND b.id % 1 = 0'
SELECT counted(:'surprise');
CREATE TABLE wide AS SELECT id, repeat('x', 100) AS filler FROM large;
ANALYZE wide;
SET work_mem = '64kB';
SELECT counted('SELECT * FROM wide s LEFT JOIN wide b USING (id)') - 'rows_streamed';
SELECT counted('SELECT id, count(*) FROM wide GROUP BY id, filler');
SET work_mem = '4MB';

-- With an index, a few keys are looked up and many mean a scan.
CREATE TABLE indexed AS SELECT g AS id, g AS v FROM generate_series(1, 36000) g;
CREATE INDEX ON indexed (id);
CREATE TABLE few AS SELECT g * 1000 AS id FROM generate_series(1, 5) g;
VACUUM ANALYZE indexed, few;
SELECT counted('SELECT s.v FROM indexed s JOIN few b USING (id)');
SELECT counted('SELECT s.v FROM indexed s JOIN large b ON s.id = b.id * 6') - 'rows_streamed';

-- Under EXPLAIN ANALYZE workers hand their statistics to the leader.
CALL prefer_parallel_plans();
SET parallel_leader_participation = off;
SELECT planned(:'join');
SELECT counted(:'join');
SELECT counted('EXPLAIN ANALYZE ' || :'join');
SELECT counted(:'aggregate');
SELECT counted('EXPLAIN ANALYZE ' || :'aggregate');

-- Anyone may read them, but not reset them.
SELECT now() AS before_reset \gset
SELECT hashrel_stat_reset();
CREATE ROLE regress_hashrel_watcher;
SET ROLE regress_hashrel_watcher;
SELECT datname = current_database(), joins, stats_reset >= :'before_reset', unavailable
FROM pg_stat_hashrel;
SELECT hashrel_stat_reset();
RESET ROLE;
DROP ROLE regress_hashrel_watcher;
DROP EXTENSION hashrel;
