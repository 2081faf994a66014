-- A ROLLUP subquery with a select list that can fail, read by ORDER BY ... LIMIT: "could not find pathkey item to sort".
CREATE TEMP TABLE lr AS SELECT i % 50 AS a FROM generate_series(1, 60000) i;
ANALYZE lr;
SELECT * FROM (SELECT a, 12000 / count(*) FROM lr GROUP BY ROLLUP (a)) q ORDER BY 1 LIMIT 3;
