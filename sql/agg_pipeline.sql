-- What the nodes above an aggregate can save it: rescans, runtime filters, LIMIT.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

CREATE FUNCTION for_each_n(query text) RETURNS text LANGUAGE sql RETURN
  format('SELECT n, q.* FROM generate_series(1, 3) n, LATERAL (%s OFFSET 0) q', query);
SET enable_memoize = off;

-- The groups are reused unless a parameter of the input or an aggregate changed.
SELECT verify(for_each_n(query), 'Input Loops') FROM unnest(ARRAY[
  'SELECT g, sum(id) + n AS total FROM facts GROUP BY g HAVING min(id) > n',
  'SELECT g, sum(id) FROM facts WHERE id % 3 < n GROUP BY g',
  'SELECT g % n AS key, sum(id) FROM facts GROUP BY 1',
  'SELECT g, sum(price * n) FROM facts GROUP BY g',
  'SELECT g, count(*) FILTER (WHERE k % 3 < n) FROM facts GROUP BY g',
  'SELECT g, count(DISTINCT k / n) FROM facts GROUP BY g',
  'SELECT sum(id * n) FROM facts']) query;

-- A join's keys reach the scan below a GROUP BY on them, and on nothing else.
CREATE TABLE few AS SELECT id * 100 AS k FROM generate_series(1, 5) id;
ANALYZE few;
SELECT verify(format('SELECT * FROM few JOIN (SELECT %s) s USING (k)', query), 'Groups') FROM unnest(ARRAY[
  'k, sum(price) FROM facts GROUP BY k',
  'DISTINCT k, g FROM facts',
  'min(k) AS k FROM facts GROUP BY id / 2',
  'k, count(*) FROM facts GROUP BY ROLLUP (k)']) query;

-- A scan lets toasted keys pass untested.  HAVING must not see half of their group.
CREATE TABLE notes (id int, body text);
INSERT INTO notes VALUES (1, repeat('n', 3000));
ALTER TABLE notes ALTER body SET STORAGE plain;
INSERT INTO notes VALUES (2, repeat('n', 3000));
INSERT INTO notes SELECT id, id % 1000 FROM generate_series(1, 2000) id;
ANALYZE notes;
SELECT verify($$SELECT * FROM few JOIN (SELECT body FROM notes GROUP BY body
  HAVING 1 / (count(*) - 1) = 1) s ON body = k::text$$, 'Groups');

-- Groups that one filter has thinned out are not reused for another.
SELECT verify(for_each_n($$SELECT * FROM (SELECT k + n AS k FROM few OFFSET 0) f
  JOIN (SELECT k, count(*) FROM facts GROUP BY k) s USING (k)$$), 'Groups');

-- Groups that cannot be among the first are dropped.  Ties are left to the Sort.
SELECT verify('SELECT k, sum(price) AS total, max(word) FROM facts GROUP BY k ORDER BY ' || ordering, 'Cut')
FROM unnest(ARRAY['total DESC, k LIMIT 10', 'total, k LIMIT 5 OFFSET 20', 'k NULLS FIRST LIMIT 3',
  '3 DESC NULLS LAST FETCH FIRST 2 ROWS WITH TIES', 'k LIMIT 5000']) ordering;

-- Not if HAVING has yet to run, or if a dropped group might have raised an error.
SELECT verify('SELECT k FROM facts GROUP BY k HAVING sum(id) % 9 = 0 ORDER BY k LIMIT 10', 'Cut');
SELECT k, 1 / (min(id) - 2003) FROM facts GROUP BY k ORDER BY sum(id) LIMIT 1;

-- A cursor can stop, go on, and go back.
BEGIN;
DECLARE totals SCROLL CURSOR FOR SELECT g, count(*) FROM facts WHERE g < 3 GROUP BY g;
FETCH 2 FROM totals;
FETCH ALL FROM totals;
FETCH BACKWARD 1 FROM totals;
COMMIT;
