-- Each group, and each DISTINCT value within it, is counted once, also when
-- there are far more of them than work_mem or the statistics allow.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, k int, wide int8, s text, n numeric, x float8);
INSERT INTO f SELECT g, g % 50, g % 5, 'w' || g % 5, g % 9, g % 3 FROM generate_series(1,2000) g;
CREATE TABLE d AS SELECT g % 45 AS k, g % 4 AS zone FROM generate_series(1,60) g;
ANALYZE f, d;
INSERT INTO f SELECT g, g % 50, CASE WHEN g % 101 <> 0 THEN (g % 7001)::int8 * 4294967296 END, repeat('p', g % 6007 % 40) || g % 6007,
       CASE WHEN g % 5003 = 0 THEN 'NaN' WHEN g % 997 = 0 THEN 1e40 ELSE round(g % 3000, g % 7 % 3) END,
       (ARRAY['0', '-0', 'NaN', '-NaN', '1.5', NULL])[g % 6 + 1]::float8
  FROM generate_series(2001,22000) g;
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
PREPARE groups AS SELECT 'integer key', count(*), count(DISTINCT wide), sum(c), sum(hashtext(z::text))
  FROM (SELECT wide, count(*) c, sum(n), avg(id), max(s COLLATE "C") FROM f GROUP BY wide) z;
EXECUTE groups;
SELECT verify_plans($$
  SELECT 'text key', count(*), sum(c), sum(hashtext(z::text)) FROM (SELECT s, count(*) c, sum(wide), avg(n) FILTER (WHERE k > 9) FROM f GROUP BY s) z
$$);
SELECT verify_plans($$
  SELECT 'equal numerics', count(*), sum(c * m) FROM (SELECT count(*) c, min(id) m FROM f GROUP BY n) z
$$);
SELECT verify_plans($$
  SELECT 'having on whole groups', count(*), sum(t) FROM (SELECT sum(id) t FROM f GROUP BY wide HAVING count(*) = 3) z
$$);
SELECT verify_plans($$
  SELECT 'no aggregates', count(*), sum(hashtext(z::text)) FROM (SELECT DISTINCT s, k % 2 FROM f) z
$$);
SELECT verify_plans($$
  SELECT 'distinct', count(*), count(DISTINCT wide), count(DISTINCT s), count(DISTINCT n), count(DISTINCT x), sum(DISTINCT wide), avg(DISTINCT k), count(DISTINCT (x, k)) FROM f
$$);
SELECT verify_plans($$
  SELECT 'distinct in groups', k % 4, count(DISTINCT wide), count(wide), count(DISTINCT wide) FILTER (WHERE id > 15000), count(DISTINCT x), sum(DISTINCT k) FROM f GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'distinct in many groups', count(*), sum(a), sum(b) FROM (SELECT count(DISTINCT k) a, count(DISTINCT x) b FROM f GROUP BY s) z
$$);
SELECT verify_plans($$
  SELECT 'over a join', count(*), sum(c), sum(hashtext(z::text)) FROM (SELECT wide, zone, count(*) c, sum(n) FROM f LEFT JOIN d USING (k) GROUP BY wide, zone) z
$$);
SELECT verify_plans($$
  SELECT 'distinct over a join', zone / 2, count(*), count(DISTINCT id), count(DISTINCT s) FROM f JOIN d USING (k) GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'stopped early', count(*) FROM (SELECT s, sum(id) FROM f GROUP BY s LIMIT 10) z
$$);
RESET work_mem;
EXECUTE groups;

SELECT plans_with('BatchAggregate');
