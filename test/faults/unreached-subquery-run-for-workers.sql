-- An uncorrelated subquery that no row reaches is not run, beside a count(DISTINCT) that keeps the plan serial.
CREATE TABLE sale AS SELECT g AS id, g % 50 AS customer, g % 97 AS price FROM generate_series(1, 20000) g;
CREATE TABLE fallback AS SELECT generate_series(1, 2) AS price;
ANALYZE sale, fallback;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 50; SET min_parallel_table_scan_size = '256kB'; RESET parallel_tuple_cost;
SELECT count(DISTINCT customer), sum(price) FROM sale WHERE price < 100 OR price = (SELECT price FROM fallback);
