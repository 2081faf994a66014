-- Participants pool their groups, and each group is finished by one of them.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

CALL prefer_parallel_plans();
CREATE TABLE queries (query text);
INSERT INTO queries VALUES
  (format('SELECT %s FROM facts', :'exact')),
  (format('SELECT %s FROM facts WHERE id < 0', :'exact')),
  (format('SELECT k, %s FROM facts GROUP BY k HAVING count(*) > 2', :'exact')),
  ('SELECT word, sum(half), avg(half), bit_or(id) FROM facts GROUP BY word'),
  ('SELECT g, count(DISTINCT big), count(DISTINCT word) AS words, sum(price) FROM facts GROUP BY g'),
  ('SELECT count(DISTINCT k) FROM facts'),
  ('SELECT DISTINCT k, g FROM facts'),
  ('SELECT g, k, sum(price) FROM facts GROUP BY CUBE (g, k)'),
  ('SELECT l.v, count(*), count(s.id) AS matched FROM large l FULL JOIN small s USING (k) GROUP BY l.v');

SELECT verify(query) FROM queries;
SET work_mem = '64kB';
SET parallel_leader_participation = off;
SELECT verify(query) FROM queries;
SELECT verify('SELECT id, sum(price) FROM facts GROUP BY id', 'Spilled', 'Within Budget', 'Groups');
RESET parallel_leader_participation;
SET work_mem = '4MB';

-- With no workers the leader does it all, and under a cursor without shared memory.
SET max_parallel_workers = 0;
SELECT verify(query) FROM queries;
RESET max_parallel_workers;
DO $$
DECLARE
  total record;
BEGIN
  SELECT count(*) AS n, count(DISTINCT k) AS ks INTO total FROM facts;
  RAISE NOTICE '%', total;
END $$;

-- Finished groups feed a join or another aggregate below the same Gather.
SELECT verify('SELECT n, count(*) FROM (SELECT count(*) AS n FROM facts GROUP BY k) s GROUP BY n');
SELECT count(*) FROM nodes() node WHERE node->>'Node Type' LIKE 'Gather%';

-- A costly select list waits for the LIMIT, so it must run in the leader.
CREATE FUNCTION process(int) RETURNS int LANGUAGE plpgsql PARALLEL SAFE STABLE AS $$
BEGIN
  RETURN pg_backend_pid();
END $$;
SET parallel_leader_participation = off;
SET parallel_tuple_cost = 0.03;
SELECT verify(query) FROM unnest(ARRAY[
  'SELECT process(k), count(*) FROM facts GROUP BY k ORDER BY k LIMIT 4',
  'SELECT process(k) FROM facts GROUP BY k ORDER BY sum(k), k LIMIT 4',
  'SELECT process(k) FROM (SELECT k, sum(k) FROM facts GROUP BY k) s ORDER BY sum LIMIT 4',
  'SELECT process(s.k) FROM (SELECT k, sum(k) FROM facts GROUP BY k) s
     JOIN small ON small.id = sum ORDER BY v LIMIT 4']) query;
SET parallel_tuple_cost = 0;
RESET parallel_leader_participation;

-- An aggregate that collects its rows stays in one process.
SELECT planned('SELECT g, array_agg(id) FROM facts GROUP BY g');

-- The Gather is rescanned, also before it has returned everything.
SET enable_material = off;
SELECT verify($$SELECT n, c FROM generate_series(1, 3) n
  LEFT JOIN (SELECT count(DISTINCT k) AS c FROM facts) s ON c > n$$, 'Input');
SELECT verify($$SELECT n FROM generate_series(1, 3) n
  WHERE EXISTS (SELECT FROM (SELECT count(*) AS c FROM facts GROUP BY k OFFSET 0) s WHERE c >= n OFFSET 0)$$);
RESET enable_material;

-- Partitions are grouped one by one, if core is asked to.
CREATE TABLE parted (LIKE facts) PARTITION BY HASH (k);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE facts;
ANALYZE parted;
SELECT verify('SELECT g % 2 AS odd, sum(price) FROM parted GROUP BY 1', 'Input');
SET enable_partitionwise_aggregate = on;
SET work_mem = '64kB';
SET cpu_tuple_cost = 0.001;
SELECT verify('SELECT k, sum(price) FROM parted GROUP BY k HAVING max(id) > 4000', 'Input');
SET max_parallel_workers_per_gather = 0;
SELECT verify('SELECT k, sum(price) FROM parted GROUP BY k HAVING max(id) > 4000', 'Input');
