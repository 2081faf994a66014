-- stddev or variance of count(*) over a window fails in the planner: "Aggref found in non-Agg plan node".
CREATE TABLE sales AS SELECT i % 7 AS shop, i * i % 1009 AS day FROM generate_series(1, 20000) i;
ANALYZE sales;
SELECT count(*), max(s) FROM (SELECT stddev(count(*)) OVER (PARTITION BY shop) AS s FROM sales GROUP BY shop, day) x;
SELECT count(*), max(s) FROM (SELECT variance(count(*)) OVER () AS s FROM sales GROUP BY shop, day) x;
DROP TABLE sales;
