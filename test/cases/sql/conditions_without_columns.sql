-- A join condition that names no column of either table is still applied, for
-- true, false and null.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s AS SELECT g AS id, g % 150 AS k FROM generate_series(1,3000) g;
CREATE TABLE b AS SELECT g AS id, g + 100 AS k FROM generate_series(1,100) g;
CREATE TABLE flag (name text, state bool);
INSERT INTO flag VALUES ('yes',true),('no',false),('unknown',NULL);
ANALYZE s, b, flag;
SET app.mode = 'off';
SELECT verify_plans($$
  SELECT 'inner', count(*) FROM s JOIN b ON s.k = b.k AND current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'left, in on', count(*), count(b.id) FROM s LEFT JOIN b ON s.k = b.k AND current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'left, in where', count(*) FROM s LEFT JOIN b ON s.k = b.k WHERE current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'full, in on', count(*), count(s.id), count(b.id) FROM s FULL JOIN b ON s.k = b.k AND current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'full, in where', count(*) FROM s FULL JOIN b ON s.k = b.k WHERE current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'inner join under an outer join', count(*), count(x.id)
    FROM b LEFT JOIN (SELECT s.id, s.k FROM s JOIN b ON s.k = b.k WHERE current_setting('app.mode') = 'on') x ON x.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'semi', count(*) FROM s WHERE EXISTS (SELECT FROM b WHERE b.k = s.k AND current_setting('app.mode') = 'on')
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*) FROM s WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k AND current_setting('app.mode') = 'on')
$$);
SELECT verify_plans($$
  SELECT 'not in', count(*) FROM s WHERE k NOT IN (SELECT k FROM b WHERE current_setting('app.mode') = 'on')
$$);
SELECT verify_plans($$
  SELECT 'null-safe', count(*) FROM s JOIN b ON s.k IS NOT DISTINCT FROM b.k WHERE current_setting('app.mode') = 'on'
$$);
SET app.mode = 'on';
SELECT verify_plans($$
  SELECT 'inner, true', count(*) FROM s JOIN b ON s.k = b.k AND current_setting('app.mode') = 'on'
$$);
SELECT verify_plans($$
  SELECT 'subquery false', count(*) FROM s JOIN b ON s.k = b.k WHERE (SELECT state FROM flag WHERE name = 'no')
$$);
SELECT verify_plans($$
  SELECT 'subquery null', count(*) FROM s JOIN b ON s.k = b.k WHERE (SELECT state FROM flag WHERE name = 'unknown')
$$);
SELECT verify_plans($$
  SELECT 'per outer row', name, (SELECT count(*) FROM s JOIN b ON s.k = b.k WHERE f.state),
         (SELECT count(*) FROM s FULL JOIN b ON s.k = b.k AND f.state) FROM flag f ORDER BY name
$$);
RESET app.mode;

SELECT plans_with('BroadcastHashJoin');
