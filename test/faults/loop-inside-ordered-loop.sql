-- A loop on the inner side of one that gives the query's order is read only in part.
CREATE TABLE a (id int PRIMARY KEY, x int);
INSERT INTO a SELECT g, g % 100 FROM generate_series(1, 20000) g;
CREATE TABLE m AS SELECT g AS id, CASE g WHEN 2500 THEN 'bad' ELSE '1' END AS t FROM generate_series(1, 3000) g;
CREATE TABLE n AS SELECT generate_series(1, 3000) AS id;
VACUUM ANALYZE a, m, n;
RESET hashrel.force;
SELECT a.id FROM a
WHERE EXISTS (SELECT FROM m LEFT JOIN n ON n.id <= m.id WHERE m.t::int = 1 AND coalesce(n.id, 0) + m.id >= a.x)
ORDER BY a.id LIMIT 2;
