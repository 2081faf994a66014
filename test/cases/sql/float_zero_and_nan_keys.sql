-- Floating point keys match by value: both zeros are equal, every NaN is
-- equal, and single and double precision compare exactly.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE b (id int, d float8, r float4);
INSERT INTO b VALUES (1,'0','0'),(2,'NaN','NaN'),(3,'Infinity','Infinity'),(4,'-Infinity','-Infinity'),
 (5,0.1,0.1),(6,0.5,0.5),(7,'5e-324','1e-45'),(8,NULL,NULL),(9,16777217,16777216);
CREATE TABLE s (id int, d float8, r float4);
INSERT INTO s SELECT id, d, r FROM b;
INSERT INTO s SELECT 20 + id, -d, -r FROM b;
INSERT INTO s SELECT 40, d - d, r - r FROM b WHERE id = 3;
INSERT INTO s SELECT 100 + g, g + 0.25, g + 0.25 FROM generate_series(1,3000) g;
ANALYZE b, s;
SELECT verify_plans($$
  SELECT 'double', s.id, b.id FROM s JOIN b ON s.d = b.d ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'single', s.id, b.id FROM s JOIN b ON s.r = b.r ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'mixed', s.id, b.id FROM s JOIN b ON s.r = b.d ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'two columns', s.id, b.id FROM s JOIN b ON s.r = b.r AND s.d = b.d ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'each side keeps its sign', s.id, s.d, b.d FROM s JOIN b ON s.d = b.d WHERE b.id = 1 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'negative zero on the small side', s.id, s.d, x.d FROM s JOIN (SELECT -d AS d FROM b WHERE id = 1 OFFSET 0) x ON s.d = x.d ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'only NaN', s.id FROM s WHERE d IN (SELECT d FROM b WHERE id = 2) ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'inside an array', s.id, b.id FROM s JOIN b ON ARRAY[s.d] = ARRAY[b.d] ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'not in', count(*), sum(id) FROM s WHERE d NOT IN (SELECT d FROM b WHERE id < 3)
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((s.id,b.id)::text)) FROM s FULL JOIN b ON s.d = b.d
$$);

SELECT plans_with('BroadcastHashJoin');
