-- Under OR, NOT and CASE, IN is true, false or NULL by each outer row's own
-- list, EXISTS is never NULL, and no outer row is repeated.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE o AS SELECT g AS id, nullif(g % 8, 7) AS grp, CASE WHEN g % 13 <> 0 THEN g % 60 END AS k, nullif(g % 3, 2) = 1 AS flag FROM generate_series(1,2000) g;
-- Groups 0 to 2 hold no NULL, 3 holds some, 4 only NULLs; 5 and 6 are empty.
CREATE TABLE i AS SELECT g AS id, nullif(g % 6, 5) AS grp, CASE WHEN g % 6 <> 4 AND g % 60 <> 3 THEN g % 35 END::int8 AS k FROM generate_series(1,900) g;
CREATE TABLE d AS SELECT g AS k, g % 2 AS zone FROM generate_series(10,49) g;
ANALYZE o, i, d;
SELECT verify_plans($$
  SELECT 'no null listed', k IN (SELECT k FROM i WHERE grp = 0), count(*), sum(id) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'null listed', k IN (SELECT k FROM i), count(*), sum(id) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'empty list', k IN (SELECT k FROM i WHERE grp = 6), count(*) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'own list', grp, k IN (SELECT k FROM i WHERE i.grp = o.grp AND i.id < 100), count(*), sum(id) FROM o GROUP BY 2, 3 ORDER BY 2, 3
$$);
SELECT verify_plans($$
  SELECT 'own list by inequality', k IN (SELECT k FROM i WHERE i.grp = o.grp AND i.id > o.id), count(*), sum(id) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'two columns', (grp, k) IN (SELECT grp, k FROM i WHERE id < 30), count(*), sum(id) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'or', count(*), sum(id) FROM o WHERE flag OR k IN (SELECT k FROM i WHERE i.grp = o.grp)
$$);
SELECT verify_plans($$
  SELECT 'not over or', count(*), sum(id) FROM o WHERE NOT (flag OR k IN (SELECT k FROM i WHERE i.grp = o.grp))
$$);
SELECT verify_plans($$
  SELECT 'not over and', count(*), sum(id) FROM o WHERE NOT (flag AND k IN (SELECT k FROM i))
$$);
SELECT verify_plans($$
  SELECT 'is unknown', count(*), sum(id) FROM o WHERE (k NOT IN (SELECT k FROM i WHERE i.grp = o.grp)) IS UNKNOWN
$$);
SELECT verify_plans($$
  SELECT 'two exists', count(*), sum(id) FROM o WHERE EXISTS (SELECT FROM i WHERE i.k = o.k AND i.grp <> o.grp) OR NOT EXISTS (SELECT FROM d WHERE d.k = o.k)
$$);
SELECT verify_plans($$
  SELECT 'condition on the outer row', EXISTS (SELECT FROM i WHERE i.k = o.k AND o.flag), count(*) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'case', CASE WHEN k NOT IN (SELECT k FROM i WHERE i.grp = o.grp) THEN 'out' WHEN EXISTS (SELECT FROM d WHERE d.k = o.k) THEN 'd' WHEN k IN (SELECT k FROM i) THEN 'in' END, count(*) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'other quantifiers', k <> ALL (SELECT k FROM i WHERE i.grp = o.grp), k > ANY (SELECT k FROM i WHERE i.grp = o.grp), count(*) FROM o GROUP BY 2, 3 ORDER BY 2, 3
$$);
SELECT verify_plans($$
  SELECT 'null-extended operand', zone, d.k IN (SELECT k FROM i WHERE grp = 1), count(*) FROM o LEFT JOIN d USING (k) GROUP BY 2, 3 ORDER BY 2, 3
$$);
SELECT verify_plans($$
  SELECT 'null-extended result', e, count(*) FROM o LEFT JOIN (SELECT k, EXISTS (SELECT FROM i WHERE i.k = d.k) e FROM d) z USING (k) GROUP BY e ORDER BY e
$$);
SELECT verify_plans($$
  SELECT 'in an outer join condition', count(*), count(o.id), count(d.k) FROM o LEFT JOIN d ON d.k = o.k AND (flag OR o.grp + d.zone IN (SELECT grp FROM i))
$$);
SELECT verify_plans($$
  SELECT 'join inside', count(*), sum(id) FROM o WHERE id % 50 = 0 OR k NOT IN (SELECT d.k FROM i LEFT JOIN d USING (k) WHERE i.grp = o.grp AND i.k > 8)
$$);

SELECT plans_with('HashedRescan');
