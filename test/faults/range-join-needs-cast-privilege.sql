-- A range join of date with timestamp needs EXECUTE on the cast function, which stock never calls: "permission denied for function timestamp".
BEGIN;
CREATE TABLE ra AS SELECT date '2020-01-01' + i AS d FROM generate_series(1, 1000) i;
CREATE TABLE rb AS SELECT timestamp '2020-01-01' + i * interval '1 day' AS t FROM generate_series(1, 1000) i;
ANALYZE ra, rb;
GRANT SELECT ON ra, rb TO reader;
REVOKE EXECUTE ON FUNCTION "timestamp"(date) FROM PUBLIC;
SET LOCAL ROLE reader;
SELECT count(*) FROM ra JOIN rb ON d > t;
ROLLBACK;
