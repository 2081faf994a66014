-- A rescan reuses the relation unless its inputs changed.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE FUNCTION for_each_n(query text) RETURNS text LANGUAGE sql RETURN
  format('SELECT n, q.* FROM generate_series(1, 3) n, LATERAL (%s OFFSET 0) q', query);
SET enable_memoize = off;

-- The stream changes.  Matches of one run must not count in the next.
SELECT verify(for_each_n(query), 'Builds')
FROM join_queries('(SELECT * FROM large WHERE id > n * 1900 OFFSET 0)',
  '(SELECT * FROM small WHERE id % 5 = 0)', 's.k = b.k') query;

-- The build side changes.
SELECT verify(for_each_n(query), 'Builds')
FROM join_queries('large', '(SELECT * FROM small WHERE v = n OFFSET 0)', 's.k = b.k') query;

-- The parameter is in a scan condition, a key or the residual condition.
SELECT condition, verify(for_each_n(
  'SELECT s.id, b.id AS b_id FROM large s JOIN small b ON ' || condition), 'Builds')
FROM unnest(ARRAY[
  's.k = b.k AND s.v <> n',
  's.k = b.k AND b.v <> n',
  's.k + n = b.k',
  's.k = b.k + n',
  's.k = b.k AND s.v + b.v > n']) condition;

-- A run that was cut short leaves nothing behind for the next.
SELECT verify($$SELECT n, (SELECT count(*) FROM (SELECT FROM large s JOIN small b
  ON s.k = b.k AND s.v <> n LIMIT 1000 * n - 990) q) FROM generate_series(1, 3) n$$, 'Builds');

-- An empty relation is followed by one with rows, and the reverse.
SELECT verify(for_each_n($$SELECT s.id FROM large s JOIN small b
  ON s.k = b.k AND b.v = 5 * (n % 2)$$), 'Builds');

-- The steps of a recursive query share one build.
SELECT verify($$WITH RECURSIVE chain AS (
    SELECT id FROM large WHERE id < 3000
    UNION SELECT b.k FROM chain JOIN small b USING (id))
  TABLE chain$$, 'Build Side', 'Builds');
