-- An SQL function and SELECT INTO read only the first group, with no LIMIT in the query.
CREATE TABLE sale AS SELECT g % 1000 AS shop, g % 3 AS a, g % 5 AS b, g % 97 AS price, (g % 1000 <> 900)::int AS qty FROM generate_series(1, 60000) g;
ANALYZE sale;
CREATE FUNCTION first_shop() RETURNS bigint LANGUAGE sql AS 'SELECT sum(price / qty) + count(DISTINCT a) FROM sale GROUP BY shop ORDER BY shop';
SELECT first_shop();
DO $$ DECLARE r record; BEGIN
  SELECT shop, count(DISTINCT a) INTO r FROM sale GROUP BY shop HAVING sum(price) / sum(qty) > 0 ORDER BY shop;
  RAISE NOTICE '%', r;
END $$;
