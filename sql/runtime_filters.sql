-- The built keys drop rows at a scan, where that is valid.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE fact AS
SELECT id, nullif(id % 1000, 0) AS a, id % 100 AS b, (id % 1000)::text AS t,
  id % 1000 * 1000000000000 AS wide
FROM generate_series(1, 20000) id;
CREATE TABLE few AS
SELECT a, a % 100 AS b, a::text AS t, a * 1000000000000 AS wide FROM generate_series(5, 995, 110) a;
CREATE TABLE middle AS SELECT a, a % 100 AS b FROM generate_series(1, 500) a;
ANALYZE fact, few, middle;
SET join_collapse_limit = 1;

-- A bitmap is exact.  A Bloom filter lets a few of the 19800 through.
SELECT verify('SELECT id FROM fact JOIN few USING (a)', 'Rows Removed by Runtime Filter');
SELECT verify(format('SELECT id FROM fact JOIN few USING (%s)', key), 'Hashed Relation'),
  19800 - (top_join()->'Rows Removed by Runtime Filter')::int <@ int4range(0, 2000)
FROM unnest(ARRAY['wide', 't', 't, b']) key;

-- Only a join that drops unmatched stream rows may filter them.
SELECT verify_join_types('large', 'small', 's.k = b.k', 'Filtered');

-- Through a chain: the lower join emits only what the upper one will match.
SELECT verify('SELECT id FROM fact JOIN middle USING (a) JOIN few ON few.b = fact.b',
  'Build Side', 'Filtered');
SELECT node->>'Build Side', (node->'Actual Rows')::int FROM joins() node;

-- Into the build side of the lower join.
SELECT verify('SELECT id FROM fact JOIN middle USING (a) JOIN few ON few.b = middle.b',
  'Build Side', 'Build Rows');

-- That relation is built again when the filter that thinned it changes.
SELECT verify($$SELECT n, (SELECT sum(id) FROM fact JOIN middle USING (a)
  JOIN few ON few.b = middle.b AND few.a > n) FROM unnest('{400,0,800}'::int[]) n$$,
  'Build Side', 'Builds');

-- A filter that removes little is switched off: it could have removed 1000.
CREATE TABLE most AS SELECT generate_series(5, 99) AS b;
ANALYZE most;
SELECT verify('SELECT count(*) FROM fact JOIN most USING (b)');
SELECT (top_join()->'Rows Removed by Runtime Filter')::int < 1000;

-- None crosses a LIMIT, a window, a security barrier or an outer join.
SELECT verify('SELECT id FROM (SELECT * FROM fact LIMIT 3000) s JOIN few USING (a)', 'Filtered');
SELECT verify($$SELECT n FROM (SELECT a, row_number() OVER () AS n FROM fact) s
  JOIN few USING (a)$$, 'Filtered');
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM fact WHERE b < 50;
SELECT verify('SELECT guarded.* FROM guarded JOIN few USING (a)', 'Filtered');
SELECT verify($$SELECT id FROM (fact LEFT JOIN middle USING (a))
  JOIN few ON nullif(few.b, 5) IS NOT DISTINCT FROM middle.b$$, 'Filtered');
SELECT verify($$SELECT id FROM (fact LEFT JOIN middle USING (a))
  JOIN few ON few.b = fact.b$$, 'Filtered');
