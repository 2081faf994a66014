-- A join evaluates its inputs no sooner, and with no other rights, than core.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- With nothing built, only the stream's first row is looked at.
SELECT verify('SELECT s.id FROM large s JOIN small b ON s.k + 1 = b.k
               WHERE 1000 / (s.id - 50) <> 7 AND b.v + 0 < 0', 'Build Side');

-- With an empty stream, nothing is built.
SELECT verify('SELECT s.id FROM large s JOIN small b USING (k)
               WHERE s.v > s.id AND 1000 / (b.id - 50) <> 7', 'Build Side', 'Builds');

-- Nor for the sake of an index, if core may not loop over it.
CREATE TABLE indexed AS SELECT id, v FROM large;
CREATE UNIQUE INDEX ON indexed (id);
ANALYZE indexed;
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT verify('SELECT s.id FROM indexed s JOIN small b ON s.id = b.k
               WHERE s.v > s.id AND b.id = 50 AND 1000 / b.v <> 7', 'Lookup Index');
RESET enable_nestloop;
RESET enable_mergejoin;

-- A cursor's functions are checked against whoever opened it.
CREATE ROLE regress_hashrel_caller;
CREATE FUNCTION private(v int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS
$$ BEGIN RETURN v % 2 = 0; END $$;
REVOKE EXECUTE ON FUNCTION private FROM PUBLIC;
\set report 'SELECT count(*), sum(s.id) FROM large s JOIN small b USING (k) WHERE s.id > 10 AND private(s.id)'
CREATE FUNCTION open_as_owner(query text) RETURNS refcursor LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  result refcursor := 'report';
BEGIN
  OPEN result FOR EXECUTE query;
  RETURN result;
END $$;
SELECT planned(:'report'), sorted_rows(:'report');
BEGIN;
SET LOCAL ROLE regress_hashrel_caller;
SELECT open_as_owner(:'report');
FETCH ALL FROM report;
COMMIT;

-- No runtime filter passes a policy, however deep the table lies: its count
-- would tell which keys are hidden.  The table's owner has no policy.
ALTER TABLE large ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON large USING (v > 0 OR k < 0);
GRANT SELECT ON large, small TO regress_hashrel_caller;
CREATE VIEW filtered WITH (security_invoker) AS
SELECT executed(format('SELECT k FROM %s s JOIN small b USING (k)', stream), 'Filtered')
FROM unnest(ARRAY[
  '(WITH x AS (SELECT k FROM large) SELECT k FROM x OFFSET 0)',
  '(SELECT k FROM large UNION ALL (WITH x AS (SELECT k FROM large) SELECT k FROM x OFFSET 0))'
]) stream;
GRANT SELECT ON filtered TO regress_hashrel_caller;
TABLE filtered;
SET ROLE regress_hashrel_caller;
TABLE filtered;
RESET ROLE;
DROP OWNED BY regress_hashrel_caller;
DROP ROLE regress_hashrel_caller;
