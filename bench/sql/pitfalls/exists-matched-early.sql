-- A few outer rows whose EXISTS the first inner rows satisfy should not read all the others.
CREATE TABLE country AS SELECT g AS id, 'c' || g AS code FROM generate_series(1, 50) g;
CREATE TABLE person AS SELECT g AS id, 1 + g % 50 AS country, g / 20 AS team FROM generate_series(1, 50000) g;
CREATE INDEX ON person (team);
ALTER TABLE person ADD PRIMARY KEY (id);
ALTER TABLE country ADD PRIMARY KEY (id);
CREATE TABLE visit AS SELECT g AS id, 1 + g % 50000 AS person, g % 1000 AS country FROM generate_series(1, 300000) g;
CREATE INDEX ON visit (person);
VACUUM ANALYZE country, person, visit;
-- name: table
SELECT * FROM country c WHERE id < 4 AND EXISTS (SELECT FROM visit v WHERE v.country = c.id);
-- name: not-exists
SELECT * FROM country c WHERE id < 4 AND NOT EXISTS (SELECT FROM visit v WHERE v.country = c.id);
-- name: join
SELECT * FROM country c WHERE code = 'c5'
  AND EXISTS (SELECT FROM person p JOIN visit v ON v.person = p.id WHERE p.country = c.id AND p.team < 100);
-- name: two-tables
SELECT * FROM country c WHERE code = 'c4' AND id IN (SELECT country FROM visit) AND id IN (SELECT country FROM person);
-- name: above-a-join
SELECT * FROM person p JOIN country c ON c.id = p.country
WHERE p.id = 7 AND EXISTS (SELECT FROM visit v WHERE v.country = c.id);
-- name: constant-key
SELECT * FROM country c WHERE id = 4
  AND EXISTS (SELECT FROM visit v JOIN person p ON p.id = v.person WHERE v.country = c.id);
-- name: merged-with-union
SELECT * FROM (SELECT id FROM country WHERE code = 'c3') c JOIN (SELECT person FROM visit UNION SELECT id FROM person) u (id) USING (id);
-- name: no-outer-row
SELECT * FROM country c JOIN visit v ON v.country = c.id JOIN country d ON d.id = v.person WHERE d.code = 'none' AND c.code = 'c3';
