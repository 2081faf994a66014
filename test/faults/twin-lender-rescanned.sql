-- Crash: a join goes on probing a borrowed relation that its twin has freed: a Gather without parallel mode (SELECT INTO) is rescanned, and only the lender's build side is a parallel scan.
CREATE TABLE tf AS SELECT i AS id, i % 2000 * 1001 AS k FROM generate_series(1, 30000) i;
CREATE TABLE tp (id int, v int) PARTITION BY RANGE (id);
CREATE TABLE tp0 PARTITION OF tp DEFAULT;
INSERT INTO tp SELECT i % 1500 * 1001, i % 10 FROM generate_series(1, 3000) i;
ANALYZE tf, tp;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = '128kB';
DO $$
DECLARE r bigint[];
BEGIN
  SELECT array_agg((SELECT s + g FROM (SELECT sum(v) AS s FROM (
           SELECT d.v FROM tf f LEFT JOIN tp0 d ON d.id = f.k
           UNION ALL
           SELECT d.v FROM tf f LEFT JOIN tp d ON d.id = f.k LEFT JOIN tf x ON x.id = f.id) u OFFSET 0) w))
    INTO r FROM generate_series(1, 4) g;
  RAISE NOTICE '%', r;
END $$;
DROP TABLE tf, tp;
