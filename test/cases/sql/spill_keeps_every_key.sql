-- When neither side fits in work_mem, no row is lost to filtering that knows
-- only part of the keys.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE b AS SELECT g AS id, nullif(g % 9000, 17)::int8 * 7919 - 30000000 AS k, md5((g % 9000)::text) AS t FROM generate_series(1,18000) g;
CREATE TABLE s AS SELECT g AS id, nullif(g % 15000 + 2000, 2500)::int8 * 7919 - 30000000 AS k, md5((g % 15000 + 2000)::text) AS t FROM generate_series(1,30000) g;
CREATE TABLE third AS SELECT g * 3 AS id, repeat('w', 30) || g AS pad FROM generate_series(1,8000) g;
ANALYZE b, s, third;
SET work_mem = '64kB';
SELECT verify_plans($$
  SELECT 'inner', count(*), sum(hashtext((s.id,b.id,b.t)::text)) FROM s JOIN b ON s.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'text key', count(*), sum(s.id::int8 * b.id) FROM s JOIN b ON s.t = b.t
$$);
SELECT verify_plans($$
  SELECT 'semi', count(*), sum(id) FROM s WHERE k IN (SELECT k FROM b)
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*), sum(id) FROM s WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k)
$$);
SELECT verify_plans($$
  SELECT 'right', count(*), count(s.id), sum(hashtext((s.id,b.id)::text)) FROM s RIGHT JOIN b ON s.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), count(s.id), count(b.id), sum(hashtext((s.id,b.id)::text)) FROM s FULL JOIN b ON s.k = b.k AND s.id > b.id
$$);
SELECT verify_plans($$
  SELECT 'stacked', count(*), sum(hashtext((s.id,b.id,x.pad)::text)) FROM s JOIN b ON s.k = b.k JOIN third x ON x.id = s.id
$$);
SELECT verify_plans($$
  SELECT 'one key on the other side', count(*), count(x.id) FROM (SELECT id, k * 0 + 7919 * 3000 - 30000000 AS k FROM s WHERE id % 10 <> 0) x RIGHT JOIN b ON x.k = b.k
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
