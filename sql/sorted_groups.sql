-- A join's keys reach the scan below a window, DISTINCT ON or a sorted aggregate.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE few AS SELECT id * 100 AS k, id AS v FROM generate_series(1, 3) id;
ANALYZE few;

-- Also says how many rows the largest sort got.
CREATE FUNCTION verify_sorted(query text) RETURNS text LANGUAGE sql AS $$
  SELECT verify(query) || ', sorted ' || coalesce(
    (SELECT CASE WHEN rows > 1000 THEN 'all' ELSE rows::text END FROM (
       SELECT max((node->'Actual Rows')::numeric + coalesce((node->'Rows Removed by Limit')::int, 0))::int
       FROM nodes() node WHERE node ? 'Sort Key') largest (rows)), 'nothing')
$$;
CREATE FUNCTION join_to(subquery text) RETURNS text LANGUAGE sql AS $$
  SELECT format('SELECT s.* FROM few JOIN (SELECT %s) s USING (k)', subquery)
$$;
CREATE SEQUENCE calls;
SET hashrel.enable_aggregate = off;

SELECT subquery, verify_sorted(join_to(subquery)) FROM unnest(ARRAY[
  'k, id, rank() OVER (PARTITION BY k ORDER BY v) FROM large',
  'k, sum(id) OVER (PARTITION BY v, k) + count(*) OVER (PARTITION BY k ORDER BY id) AS n FROM large',
  '* FROM (SELECT k, id, row_number() OVER (PARTITION BY k ORDER BY id) AS n FROM large) w WHERE n < 3',
  'id % 500 AS k, lag(id) OVER (PARTITION BY id % 500 ORDER BY id) FROM large',
  'l.k, sum(s.v) OVER (PARTITION BY l.k) FROM large l JOIN small s ON s.id = l.v',
  'k, v, sum(count(*)) OVER (PARTITION BY k) FROM large GROUP BY k, v',
  'DISTINCT ON (k) k, id FROM large ORDER BY k, id DESC',
  'k, percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM large GROUP BY k']) subquery;

-- Here a dropped row would change the others, or be missed.
SELECT subquery, verify_sorted(join_to(subquery)) FROM unnest(ARRAY[
  'k, rank() OVER (ORDER BY k) FROM large',
  'k, count(*) OVER (PARTITION BY v) FROM large',
  'k, count(*) OVER (PARTITION BY k) + count(*) OVER (PARTITION BY v) AS n FROM large',
  'DISTINCT ON (v) k FROM large ORDER BY v, id',
  'k, count(*) OVER (PARTITION BY k) FROM large ORDER BY k LIMIT 2000',
  'k, count(*) OVER (PARTITION BY k) FROM large WHERE nextval(''calls'') > 0']) subquery;
SELECT currval('calls');

-- Only joins that drop unmatched rows lend their keys.
CREATE VIEW ranked AS SELECT id, k, rank() OVER (PARTITION BY k ORDER BY id) AS v FROM large;
SELECT verify_sorted(query)
FROM join_queries('ranked', '(SELECT v AS id, * FROM few)', 's.k = b.k') query;

-- A second join, on another column, must leave the partitions whole.
SELECT verify_sorted('SELECT s.* FROM few a JOIN ranked s USING (k) JOIN few b ON b.k = s.id - 500');

-- The rows are sorted again for other keys.
SELECT verify($$SELECT n, (SELECT sum(s.v * s.id) FROM (SELECT k + n AS k FROM few OFFSET 0) f
                           JOIN ranked s USING (k)) FROM generate_series(1, 4) n$$);

-- A scan lets toasted keys pass untested.  A window must not see half of their rows.
CREATE TABLE notes (id int, body text);
INSERT INTO notes VALUES (1, repeat('n', 3000));
ALTER TABLE notes ALTER body SET STORAGE plain;
INSERT INTO notes VALUES (2, repeat('n', 3000));
INSERT INTO notes SELECT id, id % 1000 FROM generate_series(1, 2000) id;
ANALYZE notes;
SELECT verify_sorted($$SELECT s.* FROM few JOIN
  (SELECT body, 1 / (count(*) OVER (PARTITION BY body) - 1) FROM notes) s ON body = k::text$$);

-- By cost, the keys are looked up in place of reading the whole index in order.
CREATE TABLE events AS SELECT id, id / 5 - 19600 AS k FROM generate_series(1, 100000) id;
CREATE INDEX ON events (k, id);
VACUUM ANALYZE events;
SET hashrel.force = off;
SELECT verify(join_to('k, id - lag(id) OVER (PARTITION BY k ORDER BY id) AS gap FROM events WHERE id % 7 > 0'),
              'Index Lookups');

-- Groups that can be kept from one run to the next are not thinned.
SELECT verify($$WITH RECURSIVE walk (k, n) AS (SELECT 1, 0 UNION ALL
  SELECT next, n + 1 FROM walk JOIN (SELECT k % 100 AS k, max(id) % 90 AS next FROM events GROUP BY 1) s USING (k)
  WHERE n < 20) TABLE walk$$) LIKE 'rows as stock%', scan_of('events')->'Actual Loops';

-- EXPLAIN could not name the fields of a record in a BatchInput.
SELECT explain_joins('VERBOSE', join_to('k, max((r).f1) OVER (PARTITION BY k)
  FROM (SELECT k, row(id, v) AS r FROM large OFFSET 0) z'), '{}') IS NOT NULL,
  (SELECT count(*) FROM nodes() node WHERE node->>'Custom Plan Provider' = 'BatchInput');

-- The counts of a filter would tell of hidden rows.
SET hashrel.force = on;
ALTER VIEW ranked SET (security_barrier);
SELECT verify_sorted(join_to('* FROM ranked'));
