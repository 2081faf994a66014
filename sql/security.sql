-- Policies, barriers and privileges hold as they do without hashrel.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE ROLE regress_hashrel_reader;
CREATE TABLE secrets AS SELECT id, k, v, v <> 0 AS visible FROM large;
ANALYZE secrets;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM large WHERE v <> 0;
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
CREATE POLICY only_visible ON secrets USING (visible AND id % 1 < 1);
GRANT SELECT ON secrets, guarded, small TO regress_hashrel_reader;
GRANT SELECT (k) ON large TO regress_hashrel_reader;

-- Cheap enough to run first if it were allowed to.  Hidden rows have v = 0.
CREATE FUNCTION leak(v int) RETURNS int LANGUAGE plpgsql IMMUTABLE COST 0.0001 AS $$
BEGIN
  IF v = 0 THEN
    RAISE 'saw a hidden row';
  END IF;
  RETURN v;
END $$;
SELECT count(*) FROM secrets s JOIN small b USING (k) WHERE leak(s.v) > 0;

SET ROLE regress_hashrel_reader;
SELECT verify_join_types('secrets', 'small', 's.k = b.k', 'Filtered');

-- As a scan condition, a key and a residual condition.
SELECT source, condition,
  verify(format('SELECT s.id FROM %s s JOIN small b ON %s', source, condition), 'Build Side')
FROM unnest('{secrets,guarded}'::text[]) source, unnest(ARRAY[
  's.k = b.k AND leak(s.v) > 0',
  's.k + leak(s.v) = b.k',
  's.k = b.k AND leak(s.v) > b.v']) condition;

-- On the build side.
SELECT source, verify(format('SELECT b.id FROM large s JOIN %s b
  ON s.k = leak(b.v) AND b.id < 15', source), 'Build Side')
FROM unnest('{secrets,guarded}'::text[]) source;

-- Column privileges.
SELECT verify('SELECT b.id FROM large s JOIN small b ON s.k = b.k');
SELECT s.v FROM large s JOIN small b ON s.k = b.k;
SELECT b.id FROM large s JOIN small b ON s.id = b.k;
RESET ROLE;

-- The right to execute an operator, though we would never call its function.
BEGIN;
REVOKE EXECUTE ON FUNCTION int48eq, int48lt FROM PUBLIC;
\set as_key 'SELECT count(*) FROM secrets s JOIN small b ON s.k = b.k::int8'
\set as_condition 'SELECT count(*) FROM large s JOIN small b USING (k) WHERE s.k < 400::int8'
SELECT planned(:'as_key'), planned(:'as_condition');
SET ROLE regress_hashrel_reader;
SAVEPOINT allowed;
:as_key;
ROLLBACK TO allowed;
:as_condition;
ROLLBACK;

DROP OWNED BY regress_hashrel_reader;
DROP ROLE regress_hashrel_reader;
