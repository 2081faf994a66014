-- A join's keys reach the right column of each UNION ALL branch, and never
-- thin out a CTE that another reader shares.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE a AS SELECT g AS id, g % 100 AS x, g % 37 AS y, 'r' || g % 9 AS s FROM generate_series(1,3000) g;
CREATE TABLE b AS SELECT ('r' || g % 5)::varchar(5) AS s, (g % 50)::int2 AS y, g::int8 * 4294967296 + 3 AS far, -g AS id FROM generate_series(1,2000) g;
CREATE TABLE d (k int, s text);
INSERT INTO d VALUES (3, 'r3'), (11, 'r1'), (11, 'r2'), (64, NULL), (NULL, 'r0');
ANALYZE a, b, d;
SELECT verify_plans($$
  SELECT 'columns swapped', k, count(*), sum(q) FROM (SELECT x p, y q FROM a UNION ALL SELECT y, x FROM a) u JOIN d ON d.k = u.p GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'one column twice', k, count(*), sum(p) FROM (SELECT x p, x q FROM a UNION ALL SELECT id, y FROM a) u JOIN d ON d.k = u.q GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'both keys from one column', count(*) FROM (SELECT x p, x q FROM a UNION ALL SELECT x, y FROM a) u JOIN (SELECT k, 11 AS e FROM d UNION ALL SELECT 3, 3) z ON z.k = u.p AND z.e = u.q
$$);
SELECT verify_plans($$
  SELECT 'constant branch', k, count(*), sum(id) FROM (SELECT id, x FROM a UNION ALL SELECT id, 11 FROM b UNION ALL SELECT id, 12 FROM b UNION ALL SELECT id, NULL FROM b) u JOIN d ON d.k = u.x GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'null branch, null-safe', k, count(*) FROM (SELECT x FROM a UNION ALL SELECT NULL FROM b) u JOIN d ON d.k IS NOT DISTINCT FROM u.x GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'unlike widths', k, count(*), sum(id) FROM (SELECT id, x FROM a UNION ALL SELECT id, y FROM b UNION ALL SELECT id, far FROM b) u JOIN d ON d.k = u.x GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'computed branch', k, count(*), sum(id) FROM (SELECT id, x, s FROM a UNION ALL SELECT id, y + 20, s FROM b) u JOIN d ON d.k = u.x AND d.s = u.s GROUP BY k ORDER BY k
$$);
SELECT verify_plans($$
  SELECT 'branches with own conditions', count(*), sum(id) FROM (SELECT id, x FROM a WHERE x > 10 UNION ALL SELECT id, x FROM a WHERE y > 10) u WHERE x IN (SELECT k FROM d)
$$);
SELECT verify_plans($$
  WITH c AS MATERIALIZED (SELECT * FROM a) SELECT 'one reader joins', (SELECT count(*) FROM c JOIN d ON d.k = c.x), (SELECT count(*) FROM c)
$$);
SELECT verify_plans($$
  WITH c AS MATERIALIZED (SELECT * FROM a) SELECT 'two readers, two keys', count(*), sum(l.id - r.id) FROM c l JOIN d ON d.k = l.x JOIN c r ON r.y + 1 = d.k
$$);
SELECT verify_plans($$
  WITH c AS MATERIALIZED (SELECT a.* FROM a JOIN b ON b.id = -a.id) SELECT 'join inside the cte', count(*), sum(id) FROM (SELECT c.id FROM c JOIN d ON d.k = c.x UNION ALL SELECT id FROM c) z
$$);

SELECT plans_with('BroadcastHashJoin');
