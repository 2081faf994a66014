-- What the build finds out: uniqueness, NULL keys, no rows at all.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- One repeated key, in the last row, is noticed in each kind of relation.
CREATE TABLE once AS SELECT id, id AS k FROM generate_series(1, 300) id;
CREATE TABLE twice AS TABLE once UNION ALL VALUES (301, 1);
ANALYZE once, twice;
SELECT verify(format('SELECT s.id, b.id AS b_id FROM large s JOIN %s b ON s.k%2$s = b.k%2$s',
  build, suffix), 'Hashed Relation', 'Unique Keys', 'Build Rows')
FROM unnest('{once,twice}'::text[]) build,
  unnest('{"", " * 1000000000000", "::text"}'::text[]) suffix;

-- NULLs are not repeats of each other, and are kept only to be emitted.
CREATE TABLE nulls AS
SELECT id, CASE WHEN id <= 10 THEN id END AS k, id AS v FROM generate_series(1, 30) id;
ANALYZE nulls;
SELECT verify_join_types('large', 'nulls', 's.k = b.k', 'Unique Keys', 'Build Rows');

-- With nothing to match, the stream is read only if its rows are emitted.
SELECT verify_join_types('large', '(SELECT * FROM small WHERE id < 0)', 's.k = b.k',
  'Stream Loops');
SELECT verify_join_types('large', '(SELECT * FROM small WHERE k IS NULL)', 's.k = b.k');

-- An empty stream, which the planner takes for the larger side.
CREATE TABLE emptied WITH (autovacuum_enabled = off) AS TABLE large;
ANALYZE emptied;
DELETE FROM emptied;
SELECT verify_join_types('emptied', 'small', 's.k = b.k');
