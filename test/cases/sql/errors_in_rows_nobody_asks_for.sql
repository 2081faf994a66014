-- A correlated subquery raises no error over inner rows or groups that no
-- outer row asks for, and raises it when one does.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE FUNCTION attempt(q text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r text;
BEGIN
  EXECUTE format('SELECT string_agg(x::text, '' '' ORDER BY x::text COLLATE "C") FROM (%s) x', q) INTO r;
  RETURN r;
EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE;
END $$;
CREATE TABLE o AS SELECT g AS id, CASE WHEN g % 37 <> 0 THEN g % 100 END AS k FROM generate_series(1,1000) g;
CREATE TABLE i AS SELECT g AS id, g % 120 AS k, g % 7 + 1 AS den, g::text AS word, g AS big, 1::float8 AS x FROM generate_series(1,2400) g;
INSERT INTO i VALUES (3001, 110, 0, '1', 1, 1), (3002, 111, 1, 'n/a', 1, 1), (3003, 112, 1, '1', 2147483647, 1), (3004, 113, 1, '1', 1, 1e308), (3005, 113, 1, '1', 1, 1e308), (3006, NULL, 0, 'n/a', 2147483647, 1), (3007, 500, 0, '1', 1, 1);
CREATE TABLE d AS SELECT g AS k, g % 3 AS zone FROM generate_series(0,89) g;
ANALYZE o, i, d;
SELECT verify_plans($$
  SELECT 'argument', sum((SELECT sum(i.id / den) FROM i WHERE i.k = o.k)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'cast', count(*) FROM o WHERE id < (SELECT avg(word::int) / 2 FROM i WHERE i.k = o.k)
$$);
SELECT verify_plans($$
  SELECT 'overflow', sum((SELECT max(big + 1) FROM i WHERE i.k = o.k)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'running total', sum((SELECT sum(x) FROM i WHERE i.k = o.k)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'result of the group', sum((SELECT 100 / min(den) + sum(big)::int FROM i WHERE i.k = o.k)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'having', count((SELECT count(*) FROM i WHERE i.k = o.k HAVING 10 / min(den) > 1)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'costlier inner condition', sum((SELECT count(*) FROM i WHERE i.k = o.k AND word::int % 2 = 0)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'sort key', sum((SELECT i.id FROM i WHERE i.k = o.k ORDER BY i.id / den, i.id LIMIT 1)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'in under or', count(*) FROM o WHERE id < 5 OR id IN (SELECT word::int FROM i WHERE i.k = o.k)
$$);
SELECT verify_plans($$
  SELECT 'exists ignores its columns', count(*) FROM o WHERE id < 5 OR EXISTS (SELECT 1 / (den - den) FROM i WHERE i.k = o.k + 15)
$$);
SELECT verify_plans($$
  SELECT 'empty group never occurs', sum((SELECT 1000 / count(*) FROM i WHERE i.k = o.k)) FROM o WHERE k IS NOT NULL
$$);
SELECT verify_plans($$
  SELECT 'arm not taken', sum(CASE WHEN k < 95 THEN (SELECT sum(i.id / den) FROM i WHERE i.k = o.k + 15) END) FROM o
$$);
SELECT verify_plans($$
  SELECT 'outer key under a guard', sum(CASE WHEN k <> 0 THEN (SELECT count(*) FROM i WHERE i.k = 100 / o.k) END) FROM o
$$);
SELECT verify_plans($$
  SELECT 'outer rows removed by a join', zone, sum((SELECT sum(word::int) FROM i WHERE i.k = o.k + 15)) FROM o JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'join inside', sum((SELECT sum(d.zone / den) FROM i JOIN d ON d.k = i.id % 90 WHERE i.k = o.k)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'asked for', e, attempt(format('SELECT sum((SELECT %s FROM i WHERE i.k = o.k + 15)) FROM o', e))
    FROM unnest(ARRAY['sum(i.id / den)', 'avg(word::int)', 'max(big + 1)', 'sum(x)', '1000 / count(*)']) WITH ORDINALITY u(e, n) ORDER BY n
$$);

SELECT plans_with('SubqueryCache');
