-- Beside count(DISTINCT), which keeps the plan serial, floats are added in row order and give the same sum each time.
CREATE TABLE sale AS SELECT g AS id, g % 50 AS customer, 1.1::real AS amount FROM generate_series(1, 40000) g;
ANALYZE sale;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 50; SET min_parallel_table_scan_size = '256kB'; RESET parallel_tuple_cost;
SET parallel_leader_participation = off;
SELECT count(DISTINCT customer), sum(amount) FROM sale;
