-- A NOT IN that becomes a join leaves every condition the rows that stock gives it.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- "word" is a number except where v is 0, and "zero" lists that value.
CREATE TABLE s AS
SELECT id, k, v, CASE WHEN v = 0 THEN 'n/a' ELSE id::text END AS word FROM large;
CREATE TABLE zero AS SELECT 0 AS v;
CREATE VIEW usable AS SELECT * FROM s WHERE v NOT IN (SELECT v FROM zero);
CREATE TABLE parts (LIKE s) PARTITION BY RANGE (id);
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (3000);
CREATE TABLE parts_high (word text, v int, k int, id int);
ALTER TABLE parts ATTACH PARTITION parts_high DEFAULT;
INSERT INTO parts TABLE s;
ANALYZE s, zero, parts;

CREATE VIEW guarded AS SELECT verify(query) FROM unnest(ARRAY[
  -- What comes after the NOT IN sees only the rows that pass it.
  'SELECT id FROM s WHERE v NOT IN (SELECT v FROM zero) AND word::int > 100',
  'SELECT id FROM s WHERE v NOT IN (SELECT v FROM zero) AND (SELECT 10 / s.v) > 2',
  'SELECT id FROM usable WHERE 10 / v > 2',
  'WITH u AS (TABLE usable) SELECT id FROM u WHERE 10 / v > 2',
  'SELECT v, count(*) FROM usable GROUP BY v HAVING 10 / v > 2',
  'SELECT count(*), count(*) > ALL (TABLE zero) AS more FROM usable WHERE 10 / v > 2',
  'SELECT u.id FROM usable u JOIN small b ON b.id = 10 / u.v',
  'SELECT b.id, u.q FROM small b LEFT JOIN (SELECT id, coalesce(10 / v, 0) AS q FROM usable) u USING (id)',
  'SELECT id FROM parts WHERE v NOT IN (SELECT v FROM zero) AND word::int > 100',
  'SELECT id FROM (TABLE s UNION ALL TABLE parts) u WHERE v NOT IN (SELECT v FROM zero) AND word::int > 100',
  'SELECT v FROM generate_series(0, 20) v WHERE v NOT IN (SELECT v FROM zero) AND 10 / v > 2',
  'SELECT id FROM s WHERE v NOT IN (SELECT v FROM zero) AND word::int NOT IN (SELECT id FROM small)',
  -- What comes before it still protects its operand.
  $$SELECT id FROM s WHERE word ~ '^\d' AND word::int NOT IN (SELECT id FROM small)$$,
  -- Its operand is not computed if the list is empty.
  'SELECT id FROM s WHERE word::int NOT IN (SELECT v FROM zero WHERE v > 0)',
  'SELECT id FROM s WHERE (k, word::int) NOT IN (SELECT v, v FROM zero WHERE v > 0)',
  -- Its list is not started if no row arrives.
  'SELECT id FROM s WHERE id < 0 AND k NOT IN (SELECT word::int FROM s)']) query;
TABLE guarded;

-- Core does not hash this list, and so tests it after the other conditions.
SELECT verify($$SELECT id FROM s WHERE word::int <> ALL (SELECT id FROM small) AND word ~ '^\d'$$);

-- It then reads only as far as the first match, or the first unequal column.
SELECT verify('SELECT id FROM small WHERE id < 5 AND id <> ALL (SELECT word::int FROM s)');
SELECT verify('SELECT id FROM s WHERE (id, word::int) <> ALL (SELECT v, v FROM zero)');

-- A correlated list is not computed for groups that no outer row asks for.
SELECT verify($$SELECT id FROM small b WHERE v > 0 AND id < 20
  AND k NOT IN (SELECT k FROM s WHERE s.v = b.v AND word::int > 10)$$);

-- A join could read past the LIMIT.
SELECT verify($$SELECT id FROM s WHERE (k, 10 / (id - 9)) NOT IN (SELECT k, v FROM small) LIMIT 7$$);

-- Volatile functions are called as often as in stock.
CREATE SEQUENCE calls;
CREATE FUNCTION called(int) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  RETURN nextval('calls') > 0;
END $$;
CREATE FUNCTION count_calls(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  before bigint := nextval('calls');
  description text := executed('SELECT FROM s WHERE ' || condition);
BEGIN
  RETURN format('%s calls %s', nextval('calls') - before - 1, description);
END $$;
CREATE VIEW volatile AS SELECT count_calls(condition) FROM unnest(ARRAY[
  'id NOT IN (SELECT id FROM large WHERE id > 10) AND called(v)',
  'id NOT IN (SELECT id FROM small) AND k NOT IN (SELECT k FROM small WHERE called(id)) AND id::numeric = 0.5',
  'called(v) AND k <> ALL (SELECT k FROM small WHERE id > 99)',
  'k NOT IN (SELECT k FROM small WHERE (SELECT called(id)))']) condition;
TABLE volatile;
SET hashrel.enabled = off;
TABLE volatile;
RESET hashrel.enabled;

-- A cursor over one table can still go backward and be updated.
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM s WHERE k <> ALL (SELECT id FROM small WHERE id % 2 = 0);
FETCH 3 FROM c;
FETCH BACKWARD 1 FROM c;
UPDATE s SET v = -1 WHERE CURRENT OF c RETURNING id;
SELECT planned('DECLARE d CURSOR FOR SELECT count(*) FROM usable');
ROLLBACK;

-- A policy's NOT IN comes before the conditions of its user.
CREATE ROLE regress_hashrel_lister;
GRANT SELECT ON s, zero, large, small TO regress_hashrel_lister;
ALTER TABLE s ENABLE ROW LEVEL SECURITY;
CREATE POLICY listed ON s USING (v NOT IN (SELECT v FROM zero));
SET ROLE regress_hashrel_lister;
SELECT verify('SELECT id FROM s WHERE 10 / v > 2');
SELECT verify('SELECT v FROM (SELECT v FROM s UNION ALL TABLE zero) u WHERE v NOT IN (SELECT id FROM small)');
RESET ROLE;
DROP OWNED BY regress_hashrel_lister;
DROP ROLE regress_hashrel_lister;

-- Workers build a list that can fail each for itself, when it has a row.
CALL prefer_parallel_plans();
SET max_parallel_workers_per_gather = 1;
TABLE guarded;
SELECT verify('SELECT id FROM s WHERE k NOT IN (SELECT 1000 / id FROM zero, small)'),
  (SELECT count(*) FROM nodes() node WHERE node->>'Node Type' = 'Gather');
