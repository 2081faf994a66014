-- row_number() <= 2 stops the sorted groups below it, as a LIMIT does.
CREATE TABLE sale AS SELECT g % 1000 AS shop, g % 3 AS a, g % 5 AS b, g % 97 AS price, (g % 1000 <> 900)::int AS qty FROM generate_series(1, 60000) g;
ANALYZE sale;
SELECT * FROM (SELECT shop, sum(price / qty), count(DISTINCT a), row_number() OVER (ORDER BY shop) AS n FROM sale GROUP BY shop) s WHERE n <= 2;
