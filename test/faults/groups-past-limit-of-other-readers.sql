-- EXISTS over a CTE, and DISTINCT ON under a LIMIT, read only the first sorted groups.
CREATE TABLE sale AS SELECT g % 1000 AS shop, g % 3 AS a, g % 5 AS b, g % 97 AS price, (g % 1000 <> 900)::int AS qty FROM generate_series(1, 60000) g;
ANALYZE sale;
WITH s AS MATERIALIZED (SELECT shop, sum(price / qty) AS r, count(DISTINCT a) FROM sale GROUP BY shop ORDER BY shop)
SELECT EXISTS (SELECT FROM s WHERE r > 0);
SELECT DISTINCT ON (shop) * FROM (SELECT shop, a, sum(price / qty), count(DISTINCT b) FROM sale GROUP BY shop, a ORDER BY 1, 2) s LIMIT 2;
