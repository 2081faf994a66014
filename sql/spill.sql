-- A build side that outgrows the memory budget.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- The planner expects one row in 200 to pass the views' condition.
CREATE TABLE build_rows AS
SELECT id, repeat('x', 150) || id AS v FROM generate_series(1, 2000) id;
ANALYZE build_rows;
CREATE VIEW spread AS
SELECT id, nullif(id % 1500, 9) + 100 AS k, v FROM build_rows WHERE id % 1 = 0;
CREATE VIEW hot AS
SELECT id, CASE WHEN id % 10 = 0 THEN id ELSE 6000 END AS k, v FROM build_rows WHERE id % 1 = 0;
CREATE VIEW mostly_null AS
SELECT id, CASE WHEN id % 10 = 0 THEN id END AS k, v FROM build_rows WHERE id % 1 = 0;

-- Semi and anti joins store the wide column only if a condition reads it.
\set residual ' AND (s.v + length(b.v)) % 3 <> 0'
\set facts '''Spilled'', ''Within Budget'''
SET work_mem = '64kB';

SELECT verify_join_types('large', 'spread', 's.k = b.k' || :'residual', :facts);
SELECT (top_join()->'Hash Batches')::int > 1;
SELECT verify_join_types('large', 'spread', $$repeat('x', 150) || s.k = b.v$$, :facts);

-- One key, or the NULL key, is larger than the whole budget.
SELECT verify_join_types('large', 'hot', 's.id = b.k' || :'residual', :facts);
SELECT verify(query, :facts) FROM join_queries('large', 'mostly_null', 's.k = b.k') query
WHERE query ~ 'FULL|mostly_null b (LEFT|WHERE NOT)';

-- So is one row.
SELECT verify($$SELECT s.id, md5(b.v) FROM large s JOIN
  (SELECT id, repeat(v, 1000) AS v FROM build_rows WHERE id < 6 OFFSET 0) b USING (id)$$);

-- A rescan.
SELECT verify($$SELECT n, (SELECT sum(length(b.v)) FROM large s JOIN spread b
  ON s.k = b.k AND s.v <> n) FROM generate_series(1, 2) n$$, :facts);

-- A volatile condition runs only when its row is wanted.
CREATE SEQUENCE calls;
SELECT nextval('calls');
SELECT executed($$CREATE TABLE numbered AS SELECT currval('calls') AS call, b.v FROM large s
  LEFT JOIN spread b ON s.id = b.id AND nextval('calls') > s.v - b.id - 9$$, 'Spilled');
SELECT count(*), count(DISTINCT call) FROM numbered WHERE v IS NOT NULL;

-- Computed keys are not piled up, even where toasted values follow short ones.
CREATE TABLE documents AS
SELECT id, repeat('x', CASE WHEN id > 2000 THEN 300000 ELSE 1 END) AS body
FROM generate_series(1, 2040) id;
ANALYZE documents (id);
CREATE FUNCTION watched(body text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF length(body) > 1 THEN
    ASSERT (SELECT coalesce(max(total_bytes), 0) < 2000000 FROM pg_backend_memory_contexts
            WHERE name = 'hashrel key values');
  END IF;
  RETURN body || '';
END $$;
SELECT verify($$SELECT s.id FROM documents s JOIN (VALUES ('x'), ('y')) b (body)
  ON watched(s.body) = b.body$$);

-- The files count against temp_file_limit.
SET temp_file_limit = '64kB';
\set VERBOSITY sqlstate
SELECT max(b.v) FROM large s JOIN spread b USING (k);
\set VERBOSITY terse
RESET temp_file_limit;

CALL prefer_parallel_plans();
SELECT verify_join_types('large', 'spread', 's.k = b.k' || :'residual', :facts);
SELECT verify_join_types('large', 'hot', 's.id = b.k' || :'residual', :facts);
SELECT verify(query, :facts) FROM join_queries('large', 'mostly_null', 's.k = b.k') query
WHERE query ~ 'FULL|mostly_null b (LEFT|WHERE NOT)';
SELECT verify('SELECT count(*) FROM (SELECT b.v FROM large s FULL JOIN spread b USING (k) LIMIT 5000) q');

-- No file is left behind.
SELECT count(*) FROM pg_ls_tmpdir() WHERE name LIKE 'pgsql_tmp' || pg_backend_pid() || '.%';
