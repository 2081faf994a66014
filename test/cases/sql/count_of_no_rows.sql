-- For an outer row without matches, a subquery gives what its aggregate gives
-- over no rows, and NULL if HAVING, GROUP BY or OFFSET removes that row.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE o AS SELECT g AS id, CASE WHEN g % 41 <> 0 THEN g % 150 END AS k, g % 4 AS want FROM generate_series(1,1200) g;
CREATE TABLE i AS SELECT g AS id, CASE WHEN g % 53 <> 0 THEN (g * g) % 211 END AS k, CASE WHEN (g * g) % 211 % 5 <> 0 THEN g % 9 END AS v, g % 20 AS dk FROM generate_series(1,2000) g;
CREATE TABLE d AS SELECT g AS dk, g % 2 AS zone FROM generate_series(0,5) g;
CREATE AGGREGATE from_ten(int) (sfunc = int4pl, stype = int, initcond = '10');
ANALYZE o, i, d;
CREATE VIEW answers AS
            SELECT 'count' AS what, id, (SELECT count(*) FROM i WHERE i.k = o.k)::text AS r FROM o
  UNION ALL SELECT 'count of a column', id, (SELECT count(v) + count(DISTINCT v) + 1 FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'null made a value', id, (SELECT coalesce(sum(v), -1) FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'value made null', id, (SELECT CASE WHEN count(*) = 0 THEN 7 WHEN max(v) IS NULL THEN NULL ELSE 1 END FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'outer column in the result', id, (SELECT count(*) + o.want FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'own initial value', id, (SELECT from_ten(v) FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'having rejects none', id, (SELECT count(*) FROM i WHERE i.k = o.k HAVING count(*) > 0)::text FROM o
  UNION ALL SELECT 'having rejects some', id, (SELECT count(*) FROM i WHERE i.k = o.k HAVING count(*) < 19)::text FROM o
  UNION ALL SELECT 'grouped', id, (SELECT count(*) FROM i WHERE i.k = o.k GROUP BY i.k)::text FROM o
  UNION ALL SELECT 'offset', id, (SELECT count(*) FROM i WHERE i.k = o.k OFFSET o.want % 2)::text FROM o
  UNION ALL SELECT 'condition above', id, (SELECT c FROM (SELECT count(*) c FROM i WHERE i.k = o.k) z WHERE o.want > 1)::text FROM o
  UNION ALL SELECT 'exists', id, EXISTS (SELECT max(v) FROM i WHERE i.k = o.k)::text FROM o
  UNION ALL SELECT 'in', id, (want IN (SELECT count(*) FROM i WHERE i.k = o.k AND v = 1))::text FROM o
  UNION ALL SELECT 'join inside', id, (SELECT count(*) FROM i JOIN d USING (dk) WHERE i.k = o.k AND zone = 1)::text FROM o;
SELECT verify_plans($$
  SELECT what, count(r), count(*) FILTER (WHERE r = '0'), sum(hashtext(id || ' ' || r)) FROM answers GROUP BY what ORDER BY what COLLATE "C"
$$);
SELECT verify_plans($$
  SELECT 'in a condition', count(*), sum(id) FROM o WHERE want = (SELECT count(*) FROM i WHERE i.k = o.k AND v = 2)
$$);
SELECT verify_plans($$
  SELECT 'lateral', count(*), count(c), sum(c), count(t) FROM o LEFT JOIN LATERAL (SELECT count(*) c, sum(v) t FROM i WHERE i.k = o.k) z ON c <= want
$$);
SELECT verify_plans($$
  SELECT 'null-extended outer rows', zone, count(*), sum((SELECT count(*) + 1 FROM i WHERE i.k = d.dk)) FROM o LEFT JOIN d ON d.dk = o.k GROUP BY zone ORDER BY zone
$$);

SELECT plans_with('SubqueryCache');
