-- A correlated subquery that reads one partition and has an uncorrelated subquery of its own runs in a parallel plan.
CREATE TABLE price (shop int, item int, since int, cents int) PARTITION BY LIST (shop);
CREATE TABLE price1 PARTITION OF price FOR VALUES IN (1);
CREATE TABLE price2 PARTITION OF price FOR VALUES IN (2);
INSERT INTO price SELECT s, g, 5, g FROM generate_series(1,2) s, generate_series(1,2000) g;
CREATE INDEX ON price (item);
CREATE TABLE today AS SELECT 7 AS day;
CREATE TABLE sale WITH (parallel_workers = 2) AS SELECT g AS id, g % 2000 + 1 AS item FROM generate_series(1,20000) g;
ANALYZE price, sale, today;
SELECT sum((SELECT cents FROM price WHERE shop = 1 AND item = sale.item AND since <= (SELECT day FROM today))) FROM sale;
