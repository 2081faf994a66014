-- Joins on inequalities, in an ordered relation.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
SET TimeZone = 'America/New_York';

CREATE TABLE point AS
SELECT id, id % 3 AS v, nullif(id % 5, 4) AS k, x, x / 4.0::float8 AS f, x * 1e-20 + 1 AS n,
       CASE id WHEN 5 THEN 'infinity' ELSE timestamptz '2024-03-01' + h * interval '7 hours' END AS at,
       int4range(h, h + id % 3) AS near, inet '10.0.0.0' + h * 5 AS address
FROM (SELECT id, id * 37 % 301 AS h, CASE id WHEN 1 THEN NULL WHEN 2 THEN 2147483647 WHEN 3 THEN -2147483648
                                     ELSE id * 37 % 301 END AS x FROM generate_series(1, 2000) id) g;
CREATE TABLE span AS
SELECT id, id % 2 AS v, nullif(id % 4, 3) AS k, lo, hi,
       CASE WHEN id = 9 THEN NULL WHEN lo > hi THEN 'empty' ELSE int4range(lo, hi) END AS r,
       CASE id WHEN 8 THEN '-infinity' ELSE date '2024-03-01' + id END AS since,
       CASE WHEN id % 13 > 0 THEN date '2024-03-01' + id + id % 4 - 1 END AS until,
       network(set_masklen(inet '10.0.0.0' + id * 16, 26 + id % 4)) AS block
FROM (SELECT id, CASE id WHEN 1 THEN NULL WHEN 2 THEN -2147483648 ELSE id * 3 END AS lo,
                 CASE id WHEN 3 THEN NULL WHEN 2 THEN 290 ELSE id * 3 + id % 7 - 1 END AS hi
      FROM generate_series(1, 80) id) g;
ANALYZE point, span;

-- Each kind of join, with and without a key.  As in stock, a full join needs one.
SELECT verify_join_types('point', 'span', 's.k = b.k AND s.x BETWEEN b.lo AND b.hi', 'Ordered');
SELECT verify(query, 'Ordered') FROM join_queries('point', 'span', 's.x >= b.lo AND s.x < b.hi') query WHERE query !~ 'FULL';
SELECT verify(query, 'Ordered') FROM join_queries('span', 'point', 'b.x > s.lo + 230::int8') query WHERE query !~ 'FULL';
SELECT * FROM point FULL JOIN span ON x < lo;

CREATE FUNCTION verify_conditions(VARIADIC conditions text[]) RETURNS TABLE (condition text, result text)
LANGUAGE sql AS $$
  SELECT c, verify(format('SELECT p.id, s.id AS other FROM point p LEFT JOIN span s ON %s', c), 'Ordered')
  FROM unnest(conditions) c
$$;
SELECT * FROM verify_conditions(
  'x >= lo AND (hi IS NULL OR x < hi)', 'x BETWEEN lo - 2::int8 AND lo + 2::int8', 'x < lo AND f < hi',
  'n BETWEEN lo * 1e-20 + 1 AND hi * 1e-20 + 1', 'at >= since AND at < coalesce(until, ''infinity'')',
  '(at, at + interval ''1 day'') OVERLAPS (since, until)', 'r @> x', 'near && r', 'near <@ r', 'near @> r',
  'address << block', 'address && block');
-- These cannot be searched.
SELECT * FROM verify_conditions('near -|- r', 'x < lo OR x > hi + 290', 'x < lo AND random() < 2', 'x < 100 / ln(s.id + 1)');

-- A bound that overflows is an error only for the pairs that reach it.
SELECT verify_plans('SELECT count(*) FROM point JOIN span ON x < 1000 + lo AND lo <= x + 1');
SELECT verify_plans('SELECT count(*) FROM point JOIN span ON x > lo AND lo >= x + 1');

-- In pieces, and in parallel.
SET work_mem = '64kB';
SELECT verify('SELECT a.id, b.id AS other FROM point a LEFT JOIN point b ON b.id > a.id AND b.id <= a.id + a.v', 'Ordered', 'Spilled');
SELECT verify('SELECT a.id, b.id AS other FROM point a FULL JOIN point b ON a.k = b.k AND a.near && b.near', 'Ordered', 'Spilled');
SET work_mem = '4MB';
CALL prefer_parallel_plans();
SELECT verify_join_types('point', 'span', 's.k = b.k AND b.r @> s.x', 'Ordered');
SET max_parallel_workers_per_gather = 0;

-- By cost.  A few rows stay with an index, and the first rows with a loop.
RESET hashrel.force;
SELECT executed('SELECT count(*) FROM large JOIN span ON large.id BETWEEN lo AND hi', 'Range Cond');
SELECT planned('SELECT * FROM large JOIN span ON large.id BETWEEN lo AND hi LIMIT 1');
CREATE INDEX ON large (id);
SELECT planned('SELECT count(large.v) FROM large JOIN span ON large.id > lo WHERE span.id < 4');
SET hashrel.enable_ranges = off;
SELECT planned('SELECT count(*) FROM point JOIN span ON x BETWEEN lo AND hi');
