-- Integer keys whose largest minus smallest value overflows the key type
-- still join correctly.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE b (id int, grp int, k int8);
INSERT INTO b VALUES
 (1,1,-9223372036854775808),(2,1,9223372036854775807),
 (3,2,-1),(4,2,9223372036854775807),
 (5,3,-9223372036854775808),(6,3,0),
 (7,4,0),(8,4,9223372036854775807),
 (9,5,-9223372036854775808),(10,5,-9223372036854775807),(11,5,-9223372036854775808),
 (12,6,9223372036854775806),(13,6,9223372036854775807),(14,6,NULL),
 (15,7,5),(16,7,4294967301),(17,7,2305843009213693957);
CREATE TABLE s (id int, k int8);
INSERT INTO s SELECT g, g - 1500 FROM generate_series(1,3000) g;
INSERT INTO s SELECT 3000 + id, k FROM b;
INSERT INTO s VALUES (4001,-9223372036854775806),(4002,9223372036854775805),(4003,NULL);
CREATE TABLE b4 (id int, k4 int4, k2 int2);
INSERT INTO b4 VALUES (1,-2147483648,-32768),(2,2147483647,32767),(3,0,0),(4,-1,-1),(5,NULL,NULL);
CREATE TABLE s4 (id int, k4 int4, k2 int2);
INSERT INTO s4 SELECT g, g - 1500, g - 1500 FROM generate_series(1,3000) g;
INSERT INTO s4 SELECT 3000 + id, k4, k2 FROM b4;
ANALYZE b, s, b4, s4;
SELECT verify_plans($$
  SELECT 'min,max', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 1 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT '-1,max', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 2 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'min,0', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 3 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT '0,max', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 4 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'near min', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 5 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'near max', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 6 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'same low bits', s.id, b.id, b.k FROM s JOIN b ON s.k = b.k AND b.grp = 7 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((s.id,s.k,b.id,b.k)::text)) FROM s FULL JOIN b ON s.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'full near max', count(*), sum(hashtext((s.id,x.id,x.k)::text))
    FROM s FULL JOIN (SELECT * FROM b WHERE grp = 6) x ON s.k = x.k
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*), sum(id) FROM s WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k AND b.grp = 1)
$$);
SELECT verify_plans($$
  SELECT 'int4', s4.id, b4.k4 FROM s4 JOIN b4 ON s4.k4 = b4.k4 ORDER BY 2,3
$$);
SELECT verify_plans($$
  SELECT 'int2', s4.id, b4.k2 FROM s4 JOIN b4 ON s4.k2 = b4.k2 ORDER BY 2,3
$$);

SELECT plans_with('BroadcastHashJoin');
