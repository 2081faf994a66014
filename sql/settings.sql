-- The settings, and what they do to a plan.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

SELECT name, vartype, boot_val, unit, min_val, context, short_desc <> ''
FROM pg_settings WHERE name LIKE 'hashrel.%' ORDER BY name;
\set VERBOSITY sqlstate
SET hashrel.broadcast_threshold = -2;
\set VERBOSITY terse
SET hashrel.no_such_setting = on;

-- By default the node competes on cost, and loses to an index lookup.
RESET hashrel.force;
CREATE INDEX ON large (id);
CREATE UNIQUE INDEX ON small (id);
\set join 'SELECT s.v FROM large s JOIN small b USING (k)'
\set lookup 'SELECT s.v FROM large s JOIN small b ON s.id = b.k WHERE b.id = 150'
SELECT verify(:'join');
SELECT verify(:'lookup');

SET hashrel.enabled = off;
SELECT planned(:'join');
RESET hashrel.enabled;

SET enable_hashjoin = off;
SELECT planned(:'join');
RESET enable_hashjoin;

SET hashrel.broadcast_threshold = 0;
SELECT planned(:'join');
SET hashrel.broadcast_threshold = '1MB';
SELECT planned(:'join');

-- By default there is no threshold: a join that will spill competes on cost.
RESET hashrel.broadcast_threshold;
CREATE TABLE wide AS SELECT id, repeat('x', 100) AS filler FROM large;
ANALYZE wide;
\set wide_join 'SELECT s.filler || b.filler FROM wide s JOIN wide b USING (id)'
SET work_mem = '64kB';
SELECT verify(:'wide_join', 'Spilled');
RESET work_mem;

-- Forcing overrides cost and size, but neither switch.
SET hashrel.force = on;
SET hashrel.broadcast_threshold = 0;
SELECT verify(:'join');
SELECT verify(:'lookup');
SET enable_hashjoin = off;
SELECT planned(:'join');
RESET enable_hashjoin;
SET hashrel.enabled = off;
SELECT planned(:'join');
RESET hashrel.enabled;

-- The switch reaches a statement that is already planned, on rollback too.
PREPARE prepared AS :join;
SELECT executed('EXECUTE prepared');
BEGIN;
SET LOCAL hashrel.enabled = off;
SELECT executed('EXECUTE prepared');
ROLLBACK;
SELECT executed('EXECUTE prepared');

SET hashrel.enabled = off;
SELECT explain_joins('SETTINGS', :'join', '{}');
SELECT * FROM jsonb_each_text(current_setting('suite.plan')::jsonb->0->'Settings')
WHERE key LIKE 'hashrel.%' ORDER BY key;
