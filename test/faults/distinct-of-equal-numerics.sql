-- Which of 1.0 and 1.00 DISTINCT (over a BatchSort) keeps differs from stock in a serial plan.
CREATE TEMP TABLE t AS SELECT i % 3 AS g, round(i * 7919 % 5, i * 31 % 7) AS u FROM generate_series(1, 5000) i;
ANALYZE t;
SELECT g, array_agg(DISTINCT u), sum(DISTINCT u) FROM t GROUP BY g ORDER BY g;
