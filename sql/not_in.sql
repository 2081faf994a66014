-- NOT IN: the shapes that are hashed, and those that are left alone.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE list AS SELECT * FROM small WHERE k IS NOT NULL;
CREATE VIEW unlisted AS SELECT * FROM large WHERE k NOT IN (SELECT k FROM list);
ANALYZE list;

SELECT condition, verify('SELECT id FROM large s WHERE ' || condition) FROM unnest(ARRAY[
  'k NOT IN (SELECT k FROM list)',
  'NOT (k IN (SELECT k FROM list))',
  'k <> ALL (SELECT k FROM list)',
  'v = 1 AND k + 1 NOT IN (SELECT k - 1 FROM list)',
  'k % 2 = 0 AND id + v > 9 AND k NOT IN (SELECT k FROM list)',
  'k NOT IN (SELECT max(k) FROM list GROUP BY v)',
  'k NOT IN (SELECT k FROM list UNION SELECT 1)',
  'k NOT IN (SELECT k FROM list ORDER BY id LIMIT 10)',
  'k NOT IN (SELECT k FROM list) AND v NOT IN (SELECT v FROM list)',
  '(k, v) NOT IN (SELECT k, v FROM small)',
  '(k, v) <> ALL (SELECT k, v FROM small)',
  'id < 1000 AND k NOT IN (SELECT k FROM small WHERE v = s.v)',
  'id < 1000 AND k NOT IN (SELECT k FROM small WHERE s.v = v AND id > 9 AND id = s.id)',
  'k NOT IN (SELECT l.k FROM list l JOIN small b USING (id))',
  'k NOT IN (SELECT k FROM unlisted WHERE k > 99)',
  'k * 1000000000000 NOT IN (SELECT k * 1000000000000 FROM list)',
  'k::text NOT IN (SELECT k::text FROM list)',
  'k::numeric NOT IN (SELECT k * 1.0 FROM list)',
  '(k::text, v::numeric) NOT IN (SELECT k::text, v * 1.0 FROM small)']) condition;

-- At any level of a query.
SELECT verify('TABLE unlisted');
SELECT verify('WITH q AS MATERIALIZED (TABLE unlisted) TABLE q');
SELECT verify('SELECT (SELECT sum(id) FROM unlisted)');
SELECT verify($$SELECT s.id FROM large s JOIN small b
  ON s.v = b.id AND s.k NOT IN (SELECT k FROM list)$$);
SELECT verify('WITH q AS MATERIALIZED (TABLE large) SELECT id FROM q WHERE k NOT IN (SELECT k FROM list)');
SELECT verify('SELECT id FROM (TABLE large OFFSET 1) q WHERE k NOT IN (SELECT k FROM list)');

-- A statement with too many is left alone.  Otherwise the outer eight are joins.
SELECT planned(repeat('SELECT id FROM small WHERE id NOT IN (', 200) || 'SELECT id FROM list' || repeat(')', 200));
SELECT planned(repeat('SELECT id FROM small WHERE id NOT IN (', 12) || 'SELECT id FROM list' || repeat(')', 12));
SELECT planned('SELECT FROM small WHERE true' || repeat(' AND k NOT IN (SELECT k FROM list)', 12));
SET plan_cache_mode = force_generic_plan;
PREPARE prepared (int) AS SELECT id FROM large WHERE k NOT IN (SELECT k FROM small WHERE id < $1);
SELECT n, verify_against(format('EXECUTE prepared (%s)', n),
  format('SELECT id FROM large WHERE k NOT IN (SELECT k FROM small WHERE id < %s)', n))
FROM unnest('{0,50,101}'::int[]) n;
RESET plan_cache_mode;

-- An empty list passes NULLs too.  A NULL in the list ends the build early.
SELECT verify('SELECT id FROM large WHERE k NOT IN (SELECT k FROM small WHERE id < 0)');
SELECT verify('SELECT id FROM small WHERE k NOT IN (SELECT k FROM large)');
SELECT (scan_of('large')->'Actual Rows')::int < 3000, (scan_of('small')->'Actual Rows')::int < 300;

CREATE FUNCTION plan_text(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || query INTO plan;
  RETURN plan;
END $$;
CREATE FUNCTION stock_plan_text(query text) RETURNS text LANGUAGE sql
SET hashrel.enabled = off RETURN plan_text(query);

-- All but the first are planned exactly as stock plans them, to the cost.
SET hashrel.enable_aggregate = off;
SET hashrel.enable_scan = off;
SET hashrel.enable_sort = off;
SELECT rest, plan_text(query) = stock_plan_text(query) FROM unnest(ARRAY[
  'WHERE k NOT IN (SELECT k FROM list)',
  'WHERE v = 1 OR k NOT IN (SELECT k FROM list)',
  'WHERE (k NOT IN (SELECT k FROM list)) IS NULL',
  'ORDER BY k NOT IN (SELECT k FROM list)',
  'WHERE k > ALL (SELECT k FROM list)',
  'WHERE k <> ANY (SELECT k FROM list)',
  'WHERE 1 NOT IN (SELECT k FROM list)',
  'WHERE (k, 1) NOT IN (SELECT k, v FROM list)',
  'WHERE k NOT IN (SELECT max(k) FROM list GROUP BY ROLLUP (v))',
  'WHERE k::money NOT IN (SELECT k::money FROM list)',
  'WHERE k + random() NOT IN (SELECT k FROM list)',
  'WHERE k NOT IN (SELECT k + random() FROM list)',
  'WHERE k NOT IN (SELECT k FROM list WHERE v <> s.v)',
  'JOIN small b ON s.k + b.v NOT IN (SELECT k FROM list)',
  'LEFT JOIN small b ON s.k NOT IN (SELECT k FROM list)',
  'WHERE k NOT IN (SELECT k FROM list) FOR UPDATE']) rest,
  concat('SELECT s.id FROM large s ', rest) query;

-- The joins above are planned for as many rows as stock expects.
SELECT (plan_text(query)::json#>'{0,Plan,Plan Rows}')::text,
  (stock_plan_text(query)::json#>'{0,Plan,Plan Rows}')::text, planned(query)
FROM concat('SELECT * FROM large WHERE id NOT IN (SELECT id FROM large)') query;

-- Unforced, a list that core can hash once is not joined for each outer row.
RESET hashrel.force;
CREATE TABLE evens AS SELECT id * 2 AS id, (id * 2)::text AS word FROM large;
ANALYZE evens;
\set rescanned 'SELECT (SELECT count(*) FROM large WHERE v = b.v AND k NOT IN (SELECT id FROM evens)) FROM small b WHERE id < 4'
SELECT planned(:'rescanned');

-- Where core cannot, its subplan is quadratic.  Few values are left to HashedRescan.
SET work_mem = '64kB';
SELECT verify(:'rescanned');
SELECT verify('SELECT id FROM large WHERE k NOT IN (SELECT id FROM evens) AND k + 1 > 9');

-- The list may itself be made by a node of ours.
SET hashrel.enable_aggregate = on;
SELECT verify('SELECT id FROM large WHERE k NOT IN (SELECT DISTINCT id FROM evens)');
SELECT plan_text('SELECT id FROM large WHERE k NOT IN (SELECT DISTINCT id FROM evens)')
  ~ 'Null-Aware Anti.*BatchAggregate' AS joins_the_groups;
SET hashrel.enable_aggregate = off;

-- Above the threshold.
SET hashrel.broadcast_threshold = 0;
SELECT verify('SELECT id FROM large WHERE k::text NOT IN (SELECT word FROM evens)',
  'Spilled', 'Within Budget');
SET enable_hashjoin = off;
SELECT plan_text('TABLE unlisted') = stock_plan_text('TABLE unlisted');
RESET enable_hashjoin;

CALL prefer_parallel_plans();
SET hashrel.force = on;
SELECT verify('TABLE unlisted');
SELECT verify('SELECT id FROM large WHERE k NOT IN (SELECT k FROM small)');
SELECT verify('SELECT id FROM large WHERE (k, v) NOT IN (SELECT k, v FROM small)');
SELECT verify('SELECT id FROM large s WHERE id < 1000 AND k NOT IN (SELECT k FROM small WHERE v = s.v)');
