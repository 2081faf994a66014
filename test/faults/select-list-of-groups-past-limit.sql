-- With ORDER BY on the group key and a LIMIT, the select list is not computed for the groups past the limit.
CREATE TABLE sale AS SELECT g % 50 AS shop, g % 97 AS price, (g % 50 <> 45)::int AS qty FROM generate_series(1, 20000) g;
ANALYZE sale;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 50; SET min_parallel_table_scan_size = '256kB'; RESET parallel_tuple_cost;
SELECT shop, sum(price) / sum(qty) FROM sale GROUP BY shop ORDER BY shop LIMIT 3;
