-- A scalar subquery fails on a second row only for an outer row that
-- evaluates it, even if the two rows are equal.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE o AS SELECT g AS id, CASE WHEN g % 61 <> 0 THEN g % 300 END AS k, g % 3 AS kind FROM generate_series(1,1500) g;
CREATE TABLE i AS SELECT g AS k, g * 2 AS v, true AS live FROM generate_series(100,2000) g;
INSERT INTO i VALUES (250, 500, true), (260, NULL, false), (1900, 1, true), (NULL, 1, true), (NULL, 2, true);
CREATE TABLE d AS SELECT g AS k FROM generate_series(0,240) g;
ANALYZE o, i, d;
SELECT verify_plans($$
  SELECT 'duplicates nobody asks for', count(x), sum(x) FROM (SELECT (SELECT v FROM i WHERE i.k = o.k) x FROM o WHERE k IS NULL OR k < 250) z
$$);
SELECT verify_plans($$
  SELECT 'case', sum(CASE WHEN k IN (250, 260) THEN -1 ELSE (SELECT v FROM i WHERE i.k = o.k) END) FROM o
$$);
SELECT verify_plans($$
  SELECT 'coalesce', sum(coalesce(nullif(k / 250, 0), (SELECT v FROM i WHERE i.k = o.k))) FROM o
$$);
SELECT verify_plans($$
  SELECT 'filter', sum((SELECT v FROM i WHERE i.k = o.k)) FILTER (WHERE k < 250) FROM o
$$);
SELECT verify_plans($$
  SELECT 'or', count(*) FROM o WHERE k >= 250 OR (SELECT v FROM i WHERE i.k = o.k) > 400
$$);
SELECT verify_plans($$
  SELECT 'cheaper condition first', count(*) FROM o WHERE (SELECT v FROM i WHERE i.k = o.k) > 400 AND k < (SELECT 250)
$$);
SELECT verify_plans($$
  SELECT 'second row rejected inside', sum((SELECT v FROM i WHERE i.k = o.k AND (live OR o.kind = 0))) FROM o WHERE k <> 250
$$);
SELECT verify_plans($$
  SELECT 'made single', sum((SELECT DISTINCT v FROM i WHERE i.k = o.k AND live)), count((SELECT v FROM i WHERE i.k = o.k ORDER BY v DESC LIMIT 1)) FROM o
$$);
SELECT verify_plans($$
  SELECT 'removed by a join', sum((SELECT v FROM i WHERE i.k = o.k)) FROM o JOIN d USING (k)
$$);
SELECT verify_plans($$
  SELECT 'removed by having', sum(x) FROM (SELECT (SELECT v FROM i WHERE i.k = o.k) x FROM o GROUP BY k HAVING min(id) < 200) z
$$);
SELECT verify_plans($$
  SELECT 'past the limit', id, (SELECT v FROM i WHERE i.k = o.k) FROM o WHERE id > 246 ORDER BY id LIMIT 3
$$);
SELECT verify_plans($$
  SELECT 'column not used', count(*) FROM (SELECT id, (SELECT v FROM i WHERE i.k = o.k) FROM o) z
$$);
SELECT verify_plans($$
  SELECT 'no outer rows', sum((SELECT v FROM i WHERE i.k / 10000 = o.kind)) FROM o WHERE id + kind < 0
$$);
-- Equal rows.
SELECT verify_plans($$SELECT sum((SELECT v FROM i WHERE i.k = o.k)) FROM o WHERE k <> 260$$);
-- Second row is null.
SELECT verify_plans($$SELECT sum((SELECT v FROM i WHERE i.k = o.k)) FROM o WHERE k <> 250$$);
-- Comparison would reject it.
SELECT verify_plans($$SELECT count(*) FROM o WHERE k <> 250 AND (SELECT v FROM i WHERE i.k = o.k) = 520$$);
-- Two groups.
SELECT verify_plans($$SELECT sum((SELECT count(*) FROM i WHERE i.k = o.k GROUP BY live)) FROM o$$);
-- Reached through a join.
SELECT verify_plans($$SELECT sum((SELECT v FROM i WHERE i.k = o.k)) FROM o LEFT JOIN d USING (k) WHERE d.k IS NULL$$);
-- A parallel plan of PostgreSQL's own runs an uncorrelated subquery before
-- any row asks for it.
SELECT verify_plans($$
  SELECT 'uncorrelated, no outer rows', sum((SELECT v FROM i)) FROM o WHERE id + kind < 0
$$, in_parallel => false);

SELECT plans_with('SubqueryCache');
