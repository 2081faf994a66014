-- An EXISTS that core hashes and finds empty never computes its outer key.
CREATE TABLE part AS SELECT g AS id, g / 10 AS parent, (g / 10)::text AS name FROM generate_series(1, 40000) g;
ALTER TABLE part ADD PRIMARY KEY (id);
CREATE INDEX ON part (parent);
VACUUM ANALYZE part;
RESET hashrel.force; RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET min_parallel_table_scan_size;
SELECT count(*) FROM part o WHERE id <= 50 AND (id < 0 OR EXISTS (
  SELECT FROM part c JOIN part p ON p.id = c.parent WHERE c.id = o.id / (o.id - 7) AND p.name LIKE '%q%'));
