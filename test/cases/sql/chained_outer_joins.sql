-- Columns made null by one outer join can be used as keys, filters, groups
-- and outputs of further joins.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE a AS SELECT g AS id, g % 700 AS b_id, 'f' || g % 3 AS tag FROM generate_series(1,4000) g;
CREATE TABLE b AS SELECT g AS id, nullif(g % 90, 5) AS c_id, 'f' || g % 3 AS tag FROM generate_series(1,500) g;
CREATE TABLE c AS SELECT g AS id, g % 20 AS d_id, 'f' || g % 3 AS tag FROM generate_series(0,59) g;
CREATE TABLE d AS SELECT g AS id, 'd' || g AS tag FROM generate_series(10,29) g;
ALTER TABLE b ALTER id SET NOT NULL;
ANALYZE a, b, c, d;
SELECT verify_plans($$
  SELECT 'chain', count(*), count(b.id), count(c.id), count(d.id), sum(hashtext((a.id,b.id,c.id,d.tag)::text))
    FROM a LEFT JOIN b ON a.b_id = b.id AND a.tag = b.tag LEFT JOIN c ON b.c_id = c.id AND b.tag = c.tag LEFT JOIN d ON c.d_id = d.id
$$);
SELECT verify_plans($$
  SELECT 'nested', count(*), sum(hashtext((a.id,b.id,c.id,d.tag)::text))
    FROM a LEFT JOIN (b LEFT JOIN (c LEFT JOIN d ON c.d_id = d.id) ON b.c_id = c.id) ON a.b_id = b.id
$$);
SELECT verify_plans($$
  SELECT 'key that hides a null', count(*), sum(hashtext((a.id,b.id,c.id)::text))
    FROM a LEFT JOIN b ON a.b_id = b.id LEFT JOIN c ON coalesce(b.id, 0) = c.id
$$);
SELECT verify_plans($$
  SELECT 'same column before and after', count(*), sum(hashtext((b.c_id + 1, c.id + 1, c.tag)::text))
    FROM b FULL JOIN c ON b.c_id + 1 = c.id + 1 AND b.tag <= c.tag
$$);
SELECT verify_plans($$
  SELECT 'merged columns', count(*), count(id), sum(hashtext((id,b.id,c.id,d.id)::text)) FROM b FULL JOIN c USING (id) FULL JOIN d USING (id)
$$);
SELECT verify_plans($$
  SELECT 'filter on both', count(*), sum(a.id) FROM a LEFT JOIN b ON a.b_id = b.id LEFT JOIN c ON b.c_id = c.id
   WHERE (b.id IS NULL AND a.id % 2 = 0) OR c.d_id > 15
$$);
SELECT verify_plans($$
  SELECT 'grouped', c.tag, count(*), max(b.id), sum(count(c.id)) OVER (ORDER BY c.tag)
    FROM a LEFT JOIN b ON a.b_id = b.id LEFT JOIN c ON b.c_id = c.id GROUP BY c.tag HAVING count(b.id) > 0 ORDER BY c.tag
$$);
SELECT verify_plans($$
  SELECT 'grouping sets', b.tag, c.tag, count(*) FROM b FULL JOIN c ON b.c_id = c.id GROUP BY ROLLUP (b.tag, c.tag) ORDER BY 2,3,4
$$);

SELECT plans_with('BroadcastHashJoin');
