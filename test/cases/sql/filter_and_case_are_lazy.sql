-- An expression is not evaluated for a row that WHERE, a join, FILTER, CASE
-- or COALESCE keeps from it, and still fails for a row that reaches it.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f AS SELECT g AS id, g % 3 AS grp, g % 40 AS k, CASE WHEN g % 11 <> 0 THEN g % 5 END AS den, (g % 5)::numeric(6,2) AS nd, (g % 5)::float8 AS fd,
       CASE WHEN g % 5 = 0 THEN 'none' ELSE g::text END AS word, CASE WHEN g % 5 = 0 THEN 2147483647 ELSE g END AS big, 0 AS zero
  FROM generate_series(1,4000) g;
CREATE TABLE d AS SELECT g AS k, g % 2 AS zone, g % 4 AS parts FROM generate_series(1,39) g WHERE g % 5 <> 0;
INSERT INTO d VALUES (77, 0, 0);
ANALYZE f, d;
SELECT verify_plans($$
  SELECT 'where', grp, sum(id / den), sum(id / nd), sum(word::int), sum(big + 1) FROM f WHERE den > 0 GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'filter', grp, sum(id / den) FILTER (WHERE den <> 0), sum(id % nd) FILTER (WHERE nd > 0), max(id / fd) FILTER (WHERE fd > 0), sum(word::int) FILTER (WHERE word <> 'none'), count(*) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'case', grp, sum(CASE WHEN den = 0 THEN -1 ELSE id / den END), sum(CASE den WHEN 0 THEN 0 WHEN 1 THEN 1 ELSE id / (den - 1) END),
         sum(CASE WHEN nd = 0 THEN 0 WHEN id / nd > 900 THEN 1 ELSE big + 1 END) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'shared subexpression', sum(CASE WHEN den > 2 THEN id / den END), sum(CASE WHEN den = 1 THEN id / den END), avg(id / den) FILTER (WHERE den = 2) FROM f
$$);
SELECT verify_plans($$
  SELECT 'coalesce', sum(coalesce(id, id / zero)), sum(coalesce(id / nullif(den, 0), 0)), sum(coalesce(den, id / (id % 11 + zero - 1))) FROM f
$$);
SELECT verify_plans($$
  SELECT 'null operand', count(nullif(id, id) / zero), count(id / nullif(zero, 0)) FROM f
$$);
SELECT verify_plans($$
  SELECT 'and, or', count(*) FILTER (WHERE den <> 0 AND id / coalesce(den, 1) > 500), count(*) FILTER (WHERE nd = 0 OR id / nd > 500) FROM f
$$);
SELECT verify_plans($$
  SELECT 'in the key', CASE WHEN den > 0 THEN 12 / den END, count(*) FROM f GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'arm without columns', sum(CASE WHEN id < 0 THEN 1 / (SELECT min(zero) FROM f) ELSE 1 END), sum(1 / (length(current_schema()) * 0)) FILTER (WHERE id < 0) FROM f
$$);
SELECT verify_plans($$
  SELECT 'removed by the join', zone, sum(id / nd), sum(word::int), sum(big + 1) FROM f JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'guard from the other side', zone, sum(id / parts) FILTER (WHERE parts > 0), sum(CASE WHEN d.k IS NOT NULL THEN word::int END), count(zone / nd) FROM f LEFT JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'unmatched built row', sum(id / (d.k - 77)) FROM f JOIN d USING (k)
$$);
-- Reached.
SELECT verify_plans($$SELECT sum(id / den) FILTER (WHERE den <> 0), sum(id / den) FROM f$$);
SELECT verify_plans($$SELECT sum(CASE WHEN id = 4000 THEN id / nd END) FROM f$$);
SELECT verify_plans($$SELECT grp, count(id / parts) FROM f JOIN d USING (k) GROUP BY grp$$);
SELECT verify_plans($$SELECT grp, sum(id / den) FROM f GROUP BY grp HAVING count(*) < 0$$);
UPDATE f SET zero = 1;
SELECT verify_plans($$
  SELECT 'dead versions', sum(id / zero) FROM f
$$);

SELECT plans_with('BatchAggregate');
