-- Every join type, with either input as the build side.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

SELECT verify_join_types('large', 'small', 's.k = b.k', 'Build Side', 'Unique Keys');

-- Unique keys have a probe of their own.
SELECT verify_join_types('large', 'small', 's.k = b.id + 300', 'Unique Keys');

-- Several keys, one of them an expression on both sides.
SELECT verify_join_types('large', 'small', 's.k = b.k AND s.v % 3 = b.v / 2');

-- A residual condition decides what counts as a match.  The planner
-- expects few rows to pass "id % 1 = 0", and so builds that side.
SELECT verify_join_types('large', '(SELECT * FROM small WHERE id % 1 = 0)',
  's.k = b.k AND s.v > b.v + 2');
SELECT verify_join_types('large', 'small', 's.id = b.id AND s.v < b.v');

-- Children that are not heap scans.
SELECT verify_join_types('(SELECT * FROM large ORDER BY v OFFSET 0)',
  '(SELECT id, k, rank() OVER (ORDER BY v) AS v FROM small)', 's.k = b.k');
SELECT verify($$SELECT * FROM generate_series(1, 2000) n
  JOIN (VALUES (1, 'one'), (2, 'two'), (NULL, 'none')) names (n, name) USING (n)$$, 'Stream');

-- A filter above an outer join sees the NULL-extended rows.
SELECT verify($$SELECT s.id FROM large s LEFT JOIN small b USING (k)
  WHERE coalesce(b.v, 0) = 0$$);
SELECT verify($$SELECT k FROM large s FULL JOIN small b USING (k)
  WHERE s.id IS NULL OR b.id IS NULL$$);

-- Expressions below an outer join become NULL with their row.
SELECT verify($$SELECT s.id, b.* FROM large s
  LEFT JOIN (SELECT k, 42 AS constant, coalesce(v, -1) AS v FROM small) b USING (k)$$);

-- Whole rows, system columns, no columns, and subplans.
SELECT verify('SELECT s, b, s.ctid AS tid FROM large s LEFT JOIN small b USING (k)');
SELECT verify('SELECT FROM large JOIN small USING (k)');
SELECT verify($$SELECT s.id, (SELECT s.v + b.v) FROM large s JOIN small b
  ON s.k = b.k AND s.v > (SELECT b.v WHERE s.id > 100)$$);

-- Joins of joins.
SELECT verify($$SELECT s.id, b.id AS b_id, c.id AS c_id
  FROM large s LEFT JOIN small b ON s.k = b.k FULL JOIN small c ON b.id = c.k - 300$$);

-- Here there is nothing to hash or to search.
SELECT planned('SELECT * FROM large s JOIN small b ON s.k <> b.k');
