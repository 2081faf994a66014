-- NOT IN keeps its null rules when the list is far larger than work_mem.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE i AS SELECT g AS id, g::int8 * 1000003 AS k, md5(g::text) AS t FROM generate_series(1,20000) g;
INSERT INTO i VALUES (20001, NULL, NULL);
CREATE TABLE o AS SELECT g AS id, (g * 601)::int8 * 1000003 AS k, md5((g * 601)::text) AS t FROM generate_series(1,48) g;
INSERT INTO o VALUES (49, NULL, NULL), (50, 0, '');
ANALYZE i, o;
SET work_mem = '64kB';
SELECT verify_plans($$
  SELECT 'no null', count(*), count(k), sum(id) FROM o WHERE k NOT IN (SELECT k FROM i WHERE id <= 20000)
$$);
SELECT verify_plans($$
  SELECT 'no null, text', count(*), count(t), sum(id) FROM o WHERE t NOT IN (SELECT t FROM i WHERE id <= 20000)
$$);
SELECT verify_plans($$
  SELECT 'null in last row', count(*) FROM o WHERE k NOT IN (SELECT k FROM i)
$$);
SELECT verify_plans($$
  SELECT 'null in first row', count(*) FROM o WHERE t NOT IN (SELECT nullif(t, md5('1')) FROM i WHERE id <= 20000)
$$);
SELECT verify_plans($$
  SELECT 'one repeated value', count(*), count(k), sum(id) FROM o WHERE k NOT IN (SELECT id * 0::int8 FROM i)
$$);
SELECT verify_plans($$
  SELECT 'looks large, is empty', count(*), count(k) FROM o WHERE k NOT IN (SELECT k FROM i WHERE id - id <> 0)
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
