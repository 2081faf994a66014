-- A correlated subquery may sort by a column of the outer query, over a CTE with GROUP BY.
CREATE TABLE sale AS SELECT g % 1000 AS shop, g % 3 AS a, g % 5 AS b, g % 97 AS price, (g % 1000 <> 900)::int AS qty FROM generate_series(1, 60000) g;
ANALYZE sale;
CREATE TABLE s AS SELECT generate_series(1, 2) AS id;
SELECT (WITH w AS MATERIALIZED (SELECT shop, count(*) AS n FROM sale GROUP BY shop) SELECT n FROM w ORDER BY z.id, n LIMIT 1)
FROM s x JOIN s y USING (id) JOIN s z USING (id);
