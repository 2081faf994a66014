-- A join finishes with the right rows when one key value, or the null key,
-- alone exceeds work_mem.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE hot AS SELECT g AS id, CASE WHEN g <= 12000 THEN 42 WHEN g <= 20000 THEN NULL ELSE g END AS k,
       md5(g::text) AS pad FROM generate_series(1,21000) g;
CREATE TABLE other AS SELECT g AS id, CASE WHEN g % 15000 = 1 THEN 42 WHEN g % 5000 = 0 THEN NULL ELSE g + 100 END AS k,
       md5(g::text) || md5(g::text) AS pad FROM generate_series(1,28000) g;
ANALYZE hot, other;
SET work_mem = '64kB';
SELECT verify_plans($$
  SELECT 'inner', count(*), sum(hashtext(h.pad) # hashtext(o.pad)) FROM other o JOIN hot h ON o.k = h.k
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), count(o.id), count(h.id), sum(hashtext((o.id,h.id)::text)) FROM other o FULL JOIN hot h ON o.k = h.k
$$);
-- only the last few, or only the first few, rows of the hot key pass the
-- extra condition
SELECT verify_plans($$
  SELECT 'left, late match', count(*), count(h.id), sum(hashtext((o.id,h.id)::text)) FROM other o LEFT JOIN hot h ON o.k = h.k AND h.id > o.id + 11990
$$);
SELECT verify_plans($$
  SELECT 'full, early match', count(*), count(o.id), count(h.id), sum(hashtext((o.id,h.id)::text)) FROM other o FULL JOIN hot h ON o.k = h.k AND h.id < o.id + 5
$$);
SELECT verify_plans($$
  SELECT 'semi', count(*), sum(id) FROM other o WHERE EXISTS (SELECT FROM hot h WHERE h.k = o.k AND h.id <> o.id)
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*), sum(id) FROM other o WHERE NOT EXISTS (SELECT FROM hot h WHERE h.k = o.k AND h.id > o.id + 11990)
$$);
SELECT verify_plans($$
  SELECT 'nothing but null keys', count(*), sum(hashtext(h.pad)) FROM other o FULL JOIN (SELECT * FROM hot WHERE k IS NULL) h ON o.k = h.k
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
