-- No input gives one row without GROUP BY and none with it; a group of NULLs
-- counts 0 and sums to NULL; HAVING sees exactly those rows.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, grp int, k int, i int, b int8, n numeric(9,2), x float8, s text, flag bool);
INSERT INTO f SELECT g, g % 4, g % 40, v, v, v, v, v, v > 0
  FROM generate_series(1,4000) g, LATERAL (SELECT CASE WHEN g % 4 = 1 THEN g WHEN g = 3998 THEN -5 WHEN g % 4 = 3 THEN 0 END) z(v);
CREATE TABLE gone AS SELECT * FROM f;
CREATE TABLE d AS SELECT g AS k, g % 2 AS zone, g + 1000 AS far FROM generate_series(0,29) g;
ANALYZE f, gone, d;
DELETE FROM gone;
SELECT verify_plans($$
  SELECT 'all rows dead', count(*), count(i), sum(i), sum(b), sum(n), avg(i), avg(b), avg(n), avg(x), min(s), max(x), bool_and(flag), bool_or(flag) FROM gone
$$);
SELECT verify_plans($$
  SELECT 'all rows rejected', count(*), sum(1), max(7), sum(n), avg(x) FROM f WHERE id + k < 0
$$);
SELECT verify_plans($$
  SELECT 'grouped', grp, count(*) FROM gone GROUP BY grp
$$);
SELECT verify_plans($$
  SELECT 'constant key', count(*), sum(i) FROM gone GROUP BY 'a'::text
$$);
SELECT verify_plans($$
  SELECT 'key fixed by the condition', grp, count(*) FROM f WHERE grp = 9 GROUP BY grp
$$);
SELECT verify_plans($$
  SELECT 'empty grouping set', grp, count(*), sum(n) FROM gone GROUP BY ROLLUP (grp)
$$);
SELECT verify_plans($$
  SELECT 'null groups', grp, count(*), count(i), sum(i), sum(b), sum(n), sum(x), avg(i), avg(b), avg(n), avg(x), min(i), max(n), min(s), bool_and(flag), bool_or(flag), stddev_samp(i) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'filter passes nothing', grp, count(*) FILTER (WHERE id < 0), sum(id) FILTER (WHERE flag), avg(n) FILTER (WHERE NOT flag) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'having, no rows', count(*) FROM gone HAVING count(*) = 0
$$);
SELECT verify_plans($$
  SELECT 'having, null', count(*) FROM gone HAVING sum(i) >= 0
$$);
SELECT verify_plans($$
  SELECT 'having, false', count(*) FROM f HAVING (SELECT min(k) FROM d) > 0
$$);
SELECT verify_plans($$
  SELECT 'having, no aggregate' FROM gone HAVING 1 < 2
$$);
SELECT verify_plans($$
  SELECT 'having, hidden aggregate', grp FROM f GROUP BY grp HAVING sum(n) IS NULL OR NOT max(i) >= 0 ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'having guards the output', grp, 1000000 / sum(i), count(*) / count(i) FROM f GROUP BY grp HAVING sum(i) <> 0 ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'having a subquery', grp FROM f GROUP BY grp HAVING count(i) IN (SELECT k FROM d WHERE zone = grp % 2) ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'join without matches', count(*), sum(n), min(zone) FROM f JOIN d ON f.k = d.far
$$);
SELECT verify_plans($$
  SELECT 'join without matches, grouped', zone, count(*) FROM f JOIN d ON f.k = d.far GROUP BY zone
$$);
SELECT verify_plans($$
  SELECT 'join of an empty side', count(*), sum(gone.i) FROM f JOIN gone USING (id) GROUP BY 'a'::text
$$);
SELECT verify_plans($$
  SELECT 'null-extended', zone, count(*), count(gone.id), sum(gone.n), avg(gone.b), sum(coalesce(gone.i, 2)) FROM d LEFT JOIN gone USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'having over a join', zone, grp, count(far) FROM f LEFT JOIN d USING (k) GROUP BY zone, grp HAVING sum(far) IS NULL OR sum(n) < 0 ORDER BY zone, grp
$$);

SELECT plans_with('BatchAggregate');
