-- An index-only scan reads f(v) from the index, but the as-of search calls f: permission denied.
CREATE TABLE o AS SELECT g AS id, g % 2900 + 20 AS d FROM generate_series(1, 5000) g;
CREATE TABLE u AS SELECT g AS x, g AS v FROM generate_series(1, 3000) g;
CREATE FUNCTION f(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 + 1; END';
CREATE INDEX ON u (x, f(v), v);
VACUUM ANALYZE o, u;
BEGIN;
REVOKE ALL ON FUNCTION f FROM PUBLIC;
GRANT SELECT ON o, u TO reader;
SET ROLE reader;
SELECT sum((SELECT f(v) FROM u WHERE x <= o.d ORDER BY x DESC LIMIT 1)) FROM o;
ROLLBACK;
