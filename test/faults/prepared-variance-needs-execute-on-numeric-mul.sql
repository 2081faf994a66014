-- A cached plan with stddev() fails for a role without EXECUTE on numeric_mul: the right is tested only when planning.
BEGIN;
CREATE TABLE vt AS SELECT i AS a FROM generate_series(1, 10000) i;
ANALYZE vt;
GRANT SELECT ON vt TO reader;
REVOKE EXECUTE ON FUNCTION numeric_mul FROM PUBLIC;
PREPARE p AS SELECT stddev(a) FROM vt;
EXECUTE p;
SET LOCAL ROLE reader;
EXECUTE p;
ROLLBACK;

-- The right is revoked after the plan is made.
BEGIN;
CREATE TABLE vt AS SELECT i AS a FROM generate_series(1, 10000) i;
ANALYZE vt;
GRANT SELECT ON vt TO reader;
PREPARE before_revoke AS SELECT stddev(a) FROM vt;
EXECUTE before_revoke;
REVOKE EXECUTE ON FUNCTION numeric_mul FROM PUBLIC;
SET LOCAL ROLE reader;
EXECUTE before_revoke;
ROLLBACK;
