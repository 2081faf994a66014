-- NOT IN follows three-valued logic for an empty list, a list with one late
-- null, an all-null list and null probes.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE o AS SELECT g AS id, nullif(g % 400, 0) AS k, nullif(g % 400, 0)::text AS t FROM generate_series(1,4000) g;
CREATE TABLE i AS SELECT g AS id, g % 200 AS k, (g % 200)::text AS t FROM generate_series(1,3000) g;
INSERT INTO i VALUES (3001, NULL, NULL);
CREATE TABLE nothing (k int);
CREATE TABLE strict (k int NOT NULL);
INSERT INTO strict SELECT generate_series(1,100);
ANALYZE o, i, nothing, strict;
SELECT verify_plans($$
  SELECT 'late null', count(*) FROM o WHERE k NOT IN (SELECT k FROM i)
$$);
SELECT verify_plans($$
  SELECT 'late null, text', count(*) FROM o WHERE t NOT IN (SELECT t FROM i)
$$);
SELECT verify_plans($$
  SELECT 'null allowed by filter', count(*) FROM o WHERE k IS NOT NULL AND k NOT IN (SELECT k FROM i WHERE k IS NULL OR k < 5)
$$);
SELECT verify_plans($$
  SELECT 'no null', count(*), count(k), sum(id) FROM o WHERE k NOT IN (SELECT k FROM i WHERE id <= 3000)
$$);
SELECT verify_plans($$
  SELECT 'no null, text', count(*), count(t), sum(id) FROM o WHERE t NOT IN (SELECT t FROM i WHERE id <= 3000)
$$);
SELECT verify_plans($$
  SELECT 'only null', count(*) FROM o WHERE k NOT IN (SELECT k FROM i WHERE id > 3000)
$$);
SELECT verify_plans($$
  SELECT 'empty table', count(*), count(k) FROM o WHERE k NOT IN (SELECT k FROM nothing)
$$);
SELECT verify_plans($$
  SELECT 'empty by filter', count(*), count(k) FROM o WHERE k NOT IN (SELECT k FROM i WHERE id % 3 = 4)
$$);
SELECT verify_plans($$
  SELECT 'provably empty', count(*), count(k) FROM o WHERE k NOT IN (SELECT k FROM i WHERE false)
$$);
SELECT verify_plans($$
  SELECT 'disjoint range', count(*), count(k) FROM o WHERE k NOT IN (SELECT k + 100000 FROM strict)
$$);
SELECT verify_plans($$
  SELECT 'null from outer join in list', count(*) FROM o
   WHERE k NOT IN (SELECT b.k FROM strict a LEFT JOIN strict b ON a.k = b.k + 1)
$$);
SELECT verify_plans($$
  SELECT 'null from outer join in probe', count(*), count(b.k) FROM o LEFT JOIN strict b ON o.k = b.k
   WHERE b.k NOT IN (SELECT k FROM strict WHERE k > 50)
$$);
SELECT verify_plans($$
  SELECT 'null from aggregate', count(*) FROM o WHERE k NOT IN (SELECT max(k) FROM nothing)
$$);
SELECT verify_plans($$
  SELECT 'all form', count(*), sum(id) FROM o WHERE k <> ALL (SELECT k FROM strict)
$$);
SELECT verify_plans($$
  SELECT 'under or', count(*), sum(id) FROM o WHERE id < 10 OR k NOT IN (SELECT k FROM i)
$$);
SELECT verify_plans($$
  SELECT 'is not true', count(*), sum(id) FROM o WHERE (k IN (SELECT k FROM i)) IS NOT TRUE
$$);
SELECT verify_plans($$
  SELECT 'as a value', k NOT IN (SELECT k FROM i) AS r, count(*) FROM o GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'in a join condition', count(*), count(b.k) FROM o LEFT JOIN strict b ON o.k = b.k AND o.k NOT IN (SELECT k FROM strict WHERE k > 50)
$$);

SELECT plans_with('BroadcastHashJoin');
