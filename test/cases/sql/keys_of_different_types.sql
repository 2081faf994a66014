-- Keys of different widths or types match by value, without truncation, sign
-- mistakes or overflow errors.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE b (id int, i2 int2, i4 int4, o oid, d date, n name, c "char");
INSERT INTO b VALUES (1,-1,-1,4294967295,'2000-01-01','k1','a'),(2,-32768,-2147483648,2147483648,'1999-12-31','k2',(-1)::"char"),
 (3,32767,2147483647,1,'infinity',repeat('n',63),(-128)::"char"),(4,7,7,7,'2000-01-02','','b'),(5,NULL,NULL,NULL,NULL,NULL,NULL),(6,0,0,0,'-infinity','k6','');
CREATE TABLE s (id int, i4 int4, i8 int8, o oid, ts timestamp, t text, c "char");
INSERT INTO s VALUES (1,-1,-1,4294967295,'2000-01-01','k1','a'),(2,65535,4294967295,65535,'2000-01-01 00:00:00.000001','k1 ',(-1)::"char"),
 (3,32768,2147483648,2147483648,'1999-12-31',repeat('n',64),(127)::"char"),(4,-32768,-2147483648,2147483647,'infinity',repeat('n',63),(-128)::"char"),
 (5,65543,4294967303,7,'2000-01-02','',''),(6,7,7,0,'-infinity','K6',NULL),(7,NULL,NULL,NULL,NULL,NULL,NULL),(8,32777,2147483657,1,NULL,NULL,NULL);
INSERT INTO s SELECT 100 + g, 100 + g, 100 + g, 100 + g, timestamp '2001-01-01' + g * interval '1 hour', 'x' || g, 'z' FROM generate_series(1,3000) g;
ANALYZE b, s;
SELECT verify_plans($$
  SELECT 'int4=int2', s.id, b.id FROM s JOIN b ON s.i4 = b.i2 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'int8=int2', s.id, b.id FROM s JOIN b ON s.i8 = b.i2 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'int4=int8', s.id, b.id FROM s JOIN b ON b.i4 = s.i8 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'widened expression', s.id, b.id FROM s JOIN b ON s.i4 = b.i2 + 10 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'two mixed columns', s.id, b.id FROM s JOIN b ON s.i8 = b.i4 AND s.i4 = b.i2 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'oid', s.id, b.id, b.o FROM s JOIN b ON s.o = b.o ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'oid=int4', s.id, b.id FROM s JOIN b ON s.o = b.i4::oid ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'timestamp=date', s.id, b.id FROM s JOIN b ON s.ts = b.d ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'text=name', s.id, b.id FROM s JOIN b ON s.t = b.n ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'one byte', s.id, b.id FROM s JOIN b ON s.c = b.c ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'not in', count(*), sum(id) FROM s WHERE i8 NOT IN (SELECT i2 FROM b WHERE i2 IS NOT NULL)
$$);
SELECT verify_plans($$
  SELECT 'wide list', id FROM b WHERE i2 NOT IN (SELECT i8 FROM s WHERE id IN (2,3,5)) ORDER BY id
$$);

SELECT plans_with('BroadcastHashJoin');
