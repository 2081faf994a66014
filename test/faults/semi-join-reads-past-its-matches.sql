-- A loop for EXISTS reads its inner side only up to each outer row's match.
CREATE TABLE country AS SELECT generate_series(1, 50) AS id;
CREATE TABLE visit AS SELECT g AS id, g % 1000 AS country FROM generate_series(1, 100000) g;
VACUUM ANALYZE country, visit;
RESET hashrel.force; RESET parallel_setup_cost;
SELECT * FROM country c WHERE id = 4
  AND EXISTS (SELECT FROM visit v WHERE v.country = c.id AND 1 / (v.id - 900) < 5);
SELECT * FROM country c WHERE id + 0 = 4
  AND EXISTS (SELECT FROM visit v WHERE v.country = c.id AND 1 / (v.id - 900) < 5);

-- So too if the inner side is the cheaper one, or is a loop itself.
CREATE TABLE wide AS SELECT g AS id, g % 50 AS k, repeat('x', 100) || g AS pad FROM generate_series(1, 30000) g;
CREATE TABLE trip AS SELECT g AS id, g % 100 AS country FROM generate_series(1, 10000) g;
CREATE TABLE ticket (id int PRIMARY KEY);
INSERT INTO ticket SELECT generate_series(1, 100000);
VACUUM ANALYZE wide, trip, ticket;
SELECT count(*) FROM wide w WHERE id = 4
  AND NOT EXISTS (SELECT FROM trip t WHERE t.country = w.k AND 1 / (t.id - 900) < 5);
SELECT count(*) FROM country c WHERE EXISTS (
  SELECT FROM visit v JOIN ticket t ON t.id = v.id + 1 WHERE 1 / (v.id - 900) = 0 AND v.country > c.id);

-- A row that has its match is tested no further.
SELECT count(*) FROM country c WHERE id + 0 = 4
  AND EXISTS (SELECT FROM trip t WHERE t.country = c.id AND 1 / (t.id - 100 - c.id) < 5);
SET hashrel.force = on; SET max_parallel_workers_per_gather = 0;
SELECT count(*) FROM country c WHERE id = 4
  AND EXISTS (SELECT FROM trip t WHERE t.country = c.id AND 1 / (t.id - 100 - c.id) < 5);
RESET hashrel.force; RESET parallel_setup_cost;

-- The outer rows outgrow the memory.
SET work_mem = '64kB';
SELECT count(*), sum(length(pad)) FROM wide w WHERE (id + 0) / 10000 = 0 AND (id + 1) / 20000 = 0
  AND EXISTS (SELECT FROM visit v WHERE v.country = w.k AND 1 / (v.id - 90000) < 5);
RESET work_mem;

-- What fails may lie in a subquery, a CTE or an arm of a UNION ALL.
SELECT count(*) FROM wide w WHERE id = 4
  AND EXISTS (SELECT FROM (SELECT * FROM trip WHERE 1 / (id - 900) < 5 OFFSET 0) t WHERE t.country = w.k);
SELECT count(*) FROM wide w WHERE id = 4
  AND EXISTS (SELECT FROM (SELECT country + 0 / (id - 900) AS country FROM trip OFFSET 0) t WHERE t.country > w.k);
WITH t AS MATERIALIZED (SELECT * FROM trip WHERE 1 / (id - 900) < 5)
SELECT count(*) FROM wide w WHERE id = 4 AND NOT EXISTS (SELECT FROM t WHERE t.country = w.k);
SELECT count(*) FROM country c WHERE id < 4 AND EXISTS (
  SELECT FROM (SELECT country FROM visit WHERE 1 / (id - 900) < 5 UNION ALL SELECT id FROM ticket) v
  WHERE v.country = c.id);
SELECT count(*) FROM country c WHERE id = 4 AND EXISTS (
  SELECT FROM (SELECT v.* FROM visit v JOIN ticket t ON t.id = v.id + 1 WHERE 1 / (v.id - 900) < 5 OFFSET 0) v
  WHERE v.country = c.id);

-- Or in a key, an operand of an inequality or a column of a UNION ALL.
CREATE TABLE code AS SELECT g % 1000 AS country, CASE g WHEN 90000 THEN 'bad' ELSE (g % 1000)::text END AS digits
FROM generate_series(1, 100000) g;
CREATE TABLE entry AS SELECT g AS id, g % 7 AS day FROM generate_series(1, 300000) g;
CREATE TABLE zero AS SELECT CASE g WHEN 200 THEN 'bad' ELSE '0' END AS digits FROM generate_series(1, 300) g;
VACUUM ANALYZE code, entry, zero;
SELECT count(*) FROM country c WHERE id < 9
  AND EXISTS (SELECT FROM code JOIN entry e ON e.id = digits::int WHERE code.country > c.id);
SELECT count(*) FROM trip t WHERE EXISTS (SELECT FROM zero WHERE digits::int < t.id);
SELECT count(*) FROM country c WHERE id < 9 AND EXISTS (
  SELECT FROM (SELECT country, digits::int AS n FROM code UNION ALL SELECT 1, 1) v JOIN entry e ON e.id = v.country
  WHERE v.n + e.day > c.id);
