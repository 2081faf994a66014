-- A serial float sum adds one table's rows in their order and in the column's
-- own precision, keeps the sign of zero, and reports overflow.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, grp int, k int, x float8, r float4, tenth float8, z float8, huge float8, hr float4, quarter float8);
INSERT INTO f SELECT g, g % 4, g % 30,
       CASE WHEN g % 1000 BETWEEN 1 AND 4 THEN 3e17 WHEN g % 1000 BETWEEN 513 AND 516 THEN -3e17 ELSE 3 END,
       CASE WHEN g <= 4 THEN 33554432 ELSE 1 END, g * 0.1::float8,
       CASE WHEN g % 4 = 0 OR g = 1 OR g = 3998 THEN '-0'::float8 ELSE 0 END,
       CASE WHEN g IN (10, 11) THEN 1.5e308 WHEN g IN (12, 13) THEN -1.5e308 ELSE 0 END, 3e37, g % 64 * 0.25
  FROM generate_series(1,4000) g;
CREATE TABLE d AS SELECT g AS k, g % 3 AS zone, (g % 8 * 0.5)::float8 AS half FROM generate_series(0,24) g;
ANALYZE f, d;
-- These are exact in any order.
SELECT verify_plans($$
  SELECT 'over a join', zone, sum(quarter * half), avg(quarter), sum(quarter::float4), sum(z) FILTER (WHERE grp = 0), sum(z) FROM f JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'both zeros are one key', count(*) FROM f JOIN d USING (k) GROUP BY z
$$);
SELECT verify_plans($$
  SELECT 'zeros', grp, sum(z), sum(-z), avg(z), sum(z::float4), sum(z + 0), sum(abs(z)) FROM f GROUP BY grp ORDER BY grp
$$);
-- Real overflows.
SELECT verify_plans($$SELECT sum(hr) FROM f$$);
SELECT verify_plans($$SELECT sum(hr) FROM f JOIN d USING (k)$$);
SELECT verify_plans($$SELECT max(hr * hr) FROM f$$);
-- Underflow.
SELECT verify_plans($$SELECT sum(tenth * 1e-300::float8 * 1e-300::float8) FROM f$$);
-- These depend on the order, which only a serial scan with no sort above it
-- fixes.
SELECT verify_plans($$
  SELECT 'whole table', sum(x), avg(x), sum(r), avg(r), sum(r::float8), sum(tenth), avg(tenth), stddev(tenth) FROM f
$$, in_parallel => false);
SELECT verify_plans($$
  SELECT 'grouped', grp, sum(x), avg(x), sum(r), sum(tenth), var_pop(tenth) FROM f GROUP BY grp ORDER BY grp
$$, in_parallel => false);
SELECT verify_plans($$
  SELECT 'filtered', sum(x) FILTER (WHERE id % 7 <> 0), sum(tenth) FILTER (WHERE grp <> 1) FROM f WHERE k < 29
$$, in_parallel => false);
SELECT verify_plans($$
  SELECT 'each step is rounded', sum(tenth * tenth - tenth * tenth), sum(tenth * 1.1::float8 + tenth), sum(tenth / 3) FROM f
$$, in_parallel => false);
SELECT verify_plans($$
  SELECT 'extreme zeros', grp, min(z), max(z) FROM f GROUP BY grp ORDER BY grp
$$, in_parallel => false);
SELECT verify_plans($$
  SELECT 'key of the first row', z, count(*) FROM f GROUP BY z
$$, in_parallel => false);
-- Overflow on the way.
SELECT verify_plans($$SELECT sum(huge) FROM f$$, in_parallel => false);
SELECT verify_plans($$SELECT grp, sum(huge) FROM f GROUP BY grp ORDER BY grp$$, in_parallel => false);
SELECT verify_plans($$SELECT grp, avg(huge) FROM f GROUP BY grp$$, in_parallel => false);

SELECT plans_with('BatchAggregate');
