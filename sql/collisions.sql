-- With all hashes alike, only comparing keys keeps the result right.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

SET hashrel.debug_collide_hashes = on;
DELETE FROM large WHERE id > 1000;

SELECT verify_join_types('large', 'small', 's.k::text = b.k::text', 'Hashed Relation');
SELECT verify_key('k * 1000000000000');
SELECT verify_key('k::numeric');

-- No partitioning can split such a build side, which the planner thinks tiny.
CREATE TABLE wide AS SELECT id, k, repeat('x', 600) || id AS v FROM small;
ANALYZE wide;
SET work_mem = '64kB';
SELECT verify_join_types('large', '(SELECT * FROM wide WHERE id % 1 = 0)',
  's.k::text = b.k::text AND length(b.v) % 7 <> s.v', 'Spilled', 'Within Budget');
