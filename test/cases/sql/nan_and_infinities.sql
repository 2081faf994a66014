-- NaN is the greatest value and spoils only its own group's sum; infinities
-- add up and compare as they do in PostgreSQL.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, grp int, k int, x float8, r float4, n numeric, fixed numeric(10,2), day date, at timestamp);
INSERT INTO f SELECT g, g % 9, g % 25, v::float8, v::float4, v::numeric, CASE WHEN v LIKE '%Inf%' THEN NULL ELSE v::numeric END,
       CASE WHEN v LIKE '%Inf%' THEN v::date ELSE date '2001-01-01' + g END, CASE WHEN v LIKE '%Inf%' THEN v::timestamp ELSE timestamp '1999-12-31' + g * interval '1 minute' END
  FROM generate_series(1,3600) g, LATERAL (SELECT CASE
       WHEN g % 9 = 0 OR g IN (1, 3593, 1806) THEN 'NaN'
       WHEN g % 9 = 3 OR g IN (5, 3597 + 2) THEN 'Infinity'
       WHEN g % 9 = 4 OR g IN (3596, 6) THEN '-Infinity' ELSE (g % 64 * 0.25)::text END) s(v);
CREATE TABLE d AS SELECT g AS k, g % 2 AS weight FROM generate_series(0,21) g;
ANALYZE f, d;
SELECT verify_plans($$
  SELECT 'whole table', min(x), max(x), sum(x), min(r), max(r), min(n), max(n), sum(n), min(fixed), max(fixed), sum(fixed) FROM f
$$);
SELECT verify_plans($$
  SELECT 'double', grp, min(x), max(x), sum(x), avg(x), count(x) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'real', grp, min(r), max(r), sum(r), avg(r) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'numeric', grp, min(n), max(n), sum(n), avg(n), var_pop(n) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'declared scale', grp, min(fixed), max(fixed), sum(fixed), avg(fixed), sum(fixed * 0) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'made by arithmetic', grp, sum(n - n), sum(n * 0), sum(-n), max(x - x), min(-x), max(least(x, 3)), min(greatest(n, 3.00)) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'comparisons', count(*) FILTER (WHERE x > 'Infinity'), count(*) FILTER (WHERE x = x), count(*) FILTER (WHERE r >= 'NaN'), count(*) FILTER (WHERE fixed > 1e9), count(*) FILTER (WHERE n < 'NaN') FROM f
$$);
SELECT verify_plans($$
  SELECT 'left out', sum(n) FILTER (WHERE abs(n) < 'Infinity'), sum(x) FILTER (WHERE abs(x) < 'Infinity'), sum(nullif(fixed, 'NaN')) FROM f
$$);
SELECT verify_plans($$
  SELECT 'times', grp, min(day), max(day), min(day + 1), max(at + interval '1 day'), min(at::date), max(extract(year FROM day)) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'as keys', x - x, n * 0 = 'NaN', count(*) FROM f GROUP BY 2, 3 ORDER BY 2, 3
$$);
SELECT verify_plans($$
  SELECT 'over a join', grp, weight, min(x), max(r), sum(n * weight), sum(x * weight), avg(fixed) FROM f LEFT JOIN d USING (k) GROUP BY grp, weight ORDER BY grp, weight
$$);

SELECT plans_with('BatchAggregate');
