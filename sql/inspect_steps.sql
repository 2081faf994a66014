-- hashrel_explain(): the scans, groupings, sorts and windows.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
BEGIN;
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS hashrel SCHEMA public;
RESET hashrel.force;

CREATE FUNCTION steps(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT concat_ws(' | ', relations, method, taken, reason, setting) FROM public.hashrel_explain(query)
$$;

SELECT steps('SELECT v, count(*) FROM large GROUP BY v ORDER BY 2');
SELECT steps($$SELECT sum(n) FROM (SELECT rank() OVER (ORDER BY k) AS n FROM large WHERE id::text ~ '1') s$$);
SELECT steps('SELECT count(*) FROM (SELECT sum(id) OVER (ORDER BY k RANGE 2 PRECEDING) AS n FROM large) s WHERE n > 0');
SELECT steps('(SELECT k FROM large EXCEPT SELECT k FROM small) OFFSET 0') LIMIT 1;
SELECT steps('SELECT id FROM large WHERE v = 1 UNION ALL SELECT id FROM small');
SELECT steps('DECLARE c SCROLL CURSOR FOR SELECT id FROM large ORDER BY k');
SET hashrel.enable_sort = off;
SET hashrel.enable_scan = off;
SELECT steps('SELECT id FROM large WHERE v = 1 ORDER BY k');
SET hashrel.enabled = off;
SELECT steps('SELECT id FROM large ORDER BY k');
ROLLBACK;
