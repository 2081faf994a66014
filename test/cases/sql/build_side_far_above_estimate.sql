-- A join whose small side turns out far larger and wider than its statistics
-- say completes, repeatedly and after errors.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE grown (id int, k int8, pad text) WITH (autovacuum_enabled = false);
INSERT INTO grown SELECT g, g, 'x' FROM generate_series(1,20) g;
CREATE TABLE s AS SELECT g AS id, g::int8 * 3 * 1048576 AS k FROM generate_series(1,30000) g;
CREATE TABLE few AS SELECT g AS id FROM generate_series(1,2000) g;
ANALYZE grown, s, few;
INSERT INTO grown SELECT g, g::int8 * 1048576, repeat(md5(g::text), 4) FROM generate_series(21,40000) g;
SET work_mem = '256kB';
SELECT verify_plans($$
  SELECT 'inner', count(*), sum(hashtext(g.pad)) FROM s JOIN grown g ON s.k = g.k WHERE g.id % 1 = 0
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), count(s.id), sum(hashtext(g.pad)) FROM s FULL JOIN (SELECT * FROM grown WHERE id % 1 = 0) g ON s.k = g.k
$$);
SELECT verify_plans($$
  SELECT 'estimated large, really empty', count(*), count(g.id) FROM s LEFT JOIN grown g ON s.k = g.k AND g.id - g.id <> 0
$$);
DO $$
DECLARE n int8; failed int := 0; total int8 := 0;
BEGIN
  FOR i IN 1..20 LOOP
    BEGIN
      SELECT sum(100 / (s.id + f.id - 2 * (i % 2) * 1500)) INTO n FROM s JOIN few f ON s.id = f.id;
      total := total + n;
    EXCEPTION WHEN division_by_zero THEN failed := failed + 1;
    END;
  END LOOP;
  PERFORM set_config('app.outcome', failed || ' ' || total, false);
END $$;
SELECT 'repeated', current_setting('app.outcome');
SELECT verify_plans($$
  SELECT 'afterwards', count(*), sum(g.id) FROM s JOIN grown g ON s.k = g.k
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
