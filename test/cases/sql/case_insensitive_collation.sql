-- Text keys match under the collation of the comparison, including one that
-- ignores case.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE COLLATION anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE b (id int, ci text COLLATE anycase, cs text, n int);
INSERT INTO b SELECT id, v, v, 1 FROM (VALUES (1,'pear'),(2,'PEAR'),(3,'Plum'),(4,U&'caf\00E9'),(5,''),(6,NULL),(7,'fig')) x(id,v);
CREATE TABLE s (id int, ci text COLLATE anycase, cs text, n int);
INSERT INTO s SELECT id, v, v, 1 FROM (VALUES (1,'Pear'),(2,'pear'),(3,'pLUM'),(4,U&'CAFE\0301'),(5,'cafe'),(6,''),(7,NULL),(8,'pear ')) x(id,v);
INSERT INTO s SELECT 100 + g, 'w' || g, 'w' || g, 1 FROM generate_series(1,2000) g;
ANALYZE b, s;
SELECT verify_plans($$
  SELECT 'column collation', s.id, b.id, b.ci FROM s JOIN b ON s.ci = b.ci ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'one side only', s.id, b.id FROM s JOIN b ON s.cs = b.ci ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'other side only', s.id, b.id FROM s JOIN b ON s.ci = b.cs ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'named in the query', s.id, b.id FROM s JOIN b ON s.cs = b.cs COLLATE anycase ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'overridden', s.id, b.id FROM s JOIN b ON s.ci COLLATE "C" = b.ci ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'with an integer', s.id, b.id FROM s JOIN b ON s.n = b.n AND s.ci = b.ci ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'semi', id FROM s WHERE ci IN (SELECT ci FROM b) ORDER BY id
$$);
SELECT verify_plans($$
  SELECT 'not in', id FROM s WHERE id < 100 AND ci NOT IN (SELECT ci FROM b WHERE id <> 6) ORDER BY id
$$);
SELECT verify_plans($$
  SELECT 'null-safe', s.id, b.id FROM s JOIN b ON s.ci IS NOT DISTINCT FROM b.ci ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((s.id,b.id)::text)) FROM s FULL JOIN b ON s.ci = b.ci
$$);

SELECT plans_with('BroadcastHashJoin');
