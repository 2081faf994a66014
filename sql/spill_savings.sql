-- What keeps a join that outgrows its memory from doing needless work.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- The planner expects one row in 200 to pass the views' condition.
CREATE TABLE numbers AS SELECT id, repeat('x', 100) || id AS t FROM generate_series(1, 20000) id;
ANALYZE numbers;
CREATE VIEW narrow AS
SELECT id, id * 2 AS k, nullif(id % 5, 0) AS v FROM numbers WHERE id % 1 = 0 AND id + 0 <= 3500;
CREATE VIEW wide AS SELECT id, id * 10 AS k, t FROM numbers WHERE id % 1 = 0 AND id + 0 <= 1000;
CREATE FUNCTION disk_kb() RETURNS int LANGUAGE sql RETURN (top_join()->'Disk Usage')::int;
SET work_mem = '64kB';

-- The records do not fit, but the relation made of them does.
\set facts '''Spilled'', ''Hash Batches'', ''Hashed Relation'', ''Within Budget'''
SELECT verify_join_types('large', 'narrow', 's.id = b.k', :facts) LIMIT 4;
SELECT verify($$SELECT s.id, b.v FROM large s JOIN narrow b ON s.id = b.k / 6$$,
  :facts, 'Unique Keys', 'Filtered');
SELECT verify($$SELECT s.id, b.k FROM large s JOIN narrow b
  ON s.id * 1000 = b.k * 1000 AND b.id + 0 <= 2600$$, :facts);
SELECT verify($$SELECT s.id FROM large s JOIN narrow b ON s.id = b.k AND s.v = b.id % 7$$, :facts);

-- It is kept for a rescan.
SELECT verify($$SELECT n, (SELECT sum(b.v) FROM large s JOIN narrow b
  ON s.id = b.k AND s.v <> n) FROM generate_series(1, 3) n$$, 'Spilled', 'Builds');

-- Unmatched rows with a NULL key cannot be had that way.
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s FULL JOIN narrow b
  ON s.id = nullif(b.k, 10)$$), (top_join()->'Hash Batches')::int > 1;

-- Stream rows without a match are not written: all of them would take 2.5 MB.
SELECT verify($$SELECT s.t, b.t AS b_t FROM numbers s JOIN wide b ON s.id = b.k$$, 'Spilled'),
  disk_kb() < 1000;
SELECT verify($$SELECT s.t, b.t AS b_t FROM wide b LEFT JOIN numbers s ON s.t = b.t$$, 'Spilled'),
  disk_kb() < 1000;

-- One huge key on both sides, among rows with and without a match.
CREATE VIEW hot AS
SELECT id, (CASE WHEN id % 50 = 0 THEN id ELSE 0 END)::text AS k, id % 3 AS v
FROM numbers WHERE id % 1 = 0;
CREATE TABLE hot_stream AS
SELECT id, (CASE WHEN id % 20 = 0 THEN id ELSE 0 END)::text AS k, id % 2 AS v FROM numbers;
ANALYZE hot_stream;
SELECT verify(query, 'Spilled')
FROM join_queries('hot_stream', 'hot', 's.k = b.k') query WHERE query ~ 'EXISTS';
SELECT verify(query, 'Spilled')
FROM join_queries('hot_stream', 'hot', 's.k = b.k AND s.v <> b.v') query
WHERE query ~ 'hot_stream s WHERE (NOT )?EXISTS';

CALL prefer_parallel_plans();
SET parallel_leader_participation = off;
CREATE VIEW longer AS SELECT id, id * 2 AS k FROM numbers WHERE id % 1 = 0;
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s FULL JOIN longer b ON s.id = b.k$$, :facts);
SELECT verify($$SELECT s.t, b.t AS b_t FROM numbers s
  JOIN (SELECT * FROM numbers WHERE id % 1 = 0 AND id % 8 = 0) b USING (id)$$, 'Spilled');
