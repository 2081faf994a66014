-- stddev() and variance() of integers need EXECUTE on numeric_mul and numeric(int4), which stock never checks.
BEGIN;
CREATE TABLE vt AS SELECT i AS a FROM generate_series(1, 5000) i;
ANALYZE vt;
GRANT SELECT ON vt TO reader;
REVOKE EXECUTE ON FUNCTION numeric_mul FROM PUBLIC;
SET LOCAL ROLE reader;
SELECT stddev(a) FROM vt;
ROLLBACK;
