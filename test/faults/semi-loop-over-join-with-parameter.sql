-- A join that takes the loop's key for one table scans the other only up to a match.
CREATE TABLE code AS SELECT g AS id, g / 10 AS batch, g % 100 AS kind,
  CASE g WHEN 39000 THEN 'bad' ELSE (g / 10)::text END AS digits FROM generate_series(1, 40000) g;
CREATE TABLE zone AS SELECT g AS id, g AS country FROM generate_series(1, 4000) g;
ALTER TABLE zone ADD PRIMARY KEY (id);
CREATE INDEX ON zone (country);
VACUUM ANALYZE code, zone;
RESET hashrel.force; RESET parallel_setup_cost;
SELECT count(*) FROM (VALUES (1), (2)) c (id)
WHERE EXISTS (SELECT FROM code JOIN zone z ON z.id = digits::int WHERE z.country = c.id);
SELECT count(*) FROM (VALUES (1), (2)) c (id)
WHERE NOT EXISTS (SELECT FROM code JOIN zone z ON z.id = digits::int WHERE z.country = c.id);
