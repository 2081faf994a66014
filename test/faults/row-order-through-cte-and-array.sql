-- A scan that stock keeps serial gives its rows in order to a float sum over a CTE, and to ARRAY().
SET parallel_setup_cost = 1000;
SET parallel_tuple_cost = 0.1;
CREATE TABLE price AS SELECT g AS item, (g / 7.0)::real AS cents FROM generate_series(1,2000) g;
CREATE INDEX ON price (item);
CREATE TABLE sale WITH (parallel_workers = 2) AS SELECT g AS id, g % 2000 + 1 AS item FROM generate_series(1,60000) g;
ANALYZE sale, price;
WITH x AS MATERIALIZED (SELECT (SELECT cents FROM price WHERE item = sale.item) AS c FROM sale) SELECT (SELECT sum(c) FROM x);
SELECT md5(ARRAY(SELECT (SELECT cents FROM price WHERE item = sale.item) FROM sale)::text);
