-- Equal long keys match whether stored inline, compressed or out of line, and
-- one very wide row among tiny ones survives intact.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE src AS
SELECT g AS id,
       CASE g % 4 WHEN 0 THEN repeat('q', 120 + g / 4)
                  WHEN 1 THEN repeat('ab', 2500) || g
                  WHEN 2 THEN (SELECT string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1,160) i) || g
                  ELSE left(md5(g::text), g % 17) END AS k
FROM generate_series(1,48) g;
CREATE TABLE plain (id int, k text);
ALTER TABLE plain ALTER k SET STORAGE PLAIN;
CREATE TABLE packed (id int, k text);
CREATE TABLE outside (id int, k text);
ALTER TABLE outside ALTER k SET STORAGE EXTERNAL;
INSERT INTO plain SELECT id, k || '' FROM src;
INSERT INTO packed SELECT id, k || '' FROM src WHERE id % 5 <> 0;
INSERT INTO outside SELECT id, k || '' FROM src WHERE id % 7 <> 0;
INSERT INTO packed VALUES (100,NULL),(101,''),(102,repeat('z',400000) || 'a');
INSERT INTO outside VALUES (100,NULL),(101,''),(102,repeat('z',400000) || 'a'),(103,repeat('z',400000) || 'b');
CREATE TABLE pair1 (id int, x text, y text);
INSERT INTO pair1 VALUES (1,'ab','c'),(2,'a','bc'),(3,'','abc'),(4,'abc',''),(5,'abc',NULL);
CREATE TABLE pair2 AS SELECT p.id + 10 * g AS id, x, y FROM pair1 p, generate_series(1,200) g;
CREATE TABLE probe AS SELECT g AS id, g % 120 AS k FROM generate_series(1,240) g;
ANALYZE src, plain, packed, outside, pair1, pair2, probe;
SELECT verify_plans($$
  SELECT 'plain/compressed', count(*), sum(hashtext((a.id,b.id,md5(b.k))::text)) FROM plain a JOIN packed b ON a.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'plain/external', count(*), sum(hashtext((a.id,b.id,md5(b.k))::text)) FROM plain a JOIN outside b ON a.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((a.id,b.id,md5(a.k),md5(b.k))::text)) FROM packed a FULL JOIN outside b ON a.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'bytea', count(*), sum(a.id * b.id) FROM packed a JOIN outside b ON convert_to(a.k,'UTF8') = convert_to(b.k,'UTF8')
$$);
SELECT verify_plans($$
  SELECT 'not in', id FROM outside WHERE k NOT IN (SELECT k FROM packed WHERE k IS NOT NULL) ORDER BY id
$$);
SELECT verify_plans($$
  SELECT 'column boundary', count(*), sum(a.id * b.id) FROM pair1 a JOIN pair2 b USING (x,y)
$$);
SET work_mem = '64kB';
SELECT verify_plans($$
  SELECT 'row above work_mem', count(*), sum(hashtext((p.id,x.id,md5(x.v))::text))
    FROM probe p JOIN (SELECT id, k || k || k AS v FROM outside OFFSET 0) x ON p.k = x.id
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
