-- A loop for EXISTS reads its inner side only up to each outer row's match.
CREATE TABLE country AS SELECT generate_series(1, 50) AS id;
CREATE TABLE visit AS SELECT g AS id, g % 1000 AS country FROM generate_series(1, 100000) g;
VACUUM ANALYZE country, visit;
RESET hashrel.force;
SELECT * FROM country c WHERE id = 4
  AND EXISTS (SELECT FROM visit v WHERE v.country = c.id AND 1 / (v.id - 900) < 5);
SELECT * FROM country c WHERE id + 0 = 4
  AND EXISTS (SELECT FROM visit v WHERE v.country = c.id AND 1 / (v.id - 900) < 5);
