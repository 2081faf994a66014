-- In outer joins with repeated keys, a row counts as matched only if it also
-- passes the extra join condition, whichever side is smaller.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE few (id int, k int, v int);
INSERT INTO few SELECT g, nullif(g % 20, 19), nullif(g % 11, 10) FROM generate_series(1,130) g;
INSERT INTO few SELECT 200 + g, 3, g % 13 FROM generate_series(1,70) g;
CREATE TABLE many (pad text, v int, k int, id int);
INSERT INTO many SELECT 'p' || g, nullif(g % 7, 6), nullif(g % 31 + 2, 30), g FROM generate_series(1,3000) g;
CREATE TABLE uniq AS SELECT g AS k, g % 9 AS v FROM generate_series(0,40) g;
ALTER TABLE uniq ADD PRIMARY KEY (k);
ANALYZE few, many, uniq;
SELECT verify_plans($$
  SELECT 'full few/many', count(*), count(f.id), count(m.id), sum(hashtext((f.id,m.id)::text))
    FROM few f FULL JOIN many m ON f.k = m.k AND f.v < m.v
$$);
SELECT verify_plans($$
  SELECT 'full many/few', count(*), count(f.id), count(m.id), sum(hashtext((f.id,m.id)::text))
    FROM many m FULL JOIN few f ON f.k = m.k AND f.v > m.v + 4
$$);
SELECT verify_plans($$
  SELECT 'keep few', count(*), count(m.id), sum(hashtext((f.id,m.id)::text))
    FROM few f LEFT JOIN many m ON f.k = m.k AND f.v < m.v
$$);
SELECT verify_plans($$
  SELECT 'keep many', count(*), count(f.id), sum(hashtext((f.id,m.id)::text))
    FROM many m LEFT JOIN few f ON f.k = m.k AND f.v + 3 < m.v
$$);
SELECT verify_plans($$
  SELECT 'one-sided conditions', count(*), count(f.id), count(m.id), sum(hashtext((f.id,m.id)::text))
    FROM few f FULL JOIN many m ON f.k = m.k AND f.id % 2 = 0 AND m.id % 3 = 0
$$);
SELECT verify_plans($$
  SELECT 'never true', count(*), count(f.id), count(m.id) FROM few f FULL JOIN many m ON f.k = m.k AND f.v + m.v < 0
$$);
SELECT verify_plans($$
  SELECT 'unique side', count(*), count(u.k), count(m.id), sum(hashtext((u.k,m.id)::text))
    FROM uniq u FULL JOIN many m ON u.k = m.k AND u.v < m.v
$$);
SELECT verify_plans($$
  SELECT 'filter after join', count(*), sum(hashtext((f.id,m.id)::text))
    FROM few f FULL JOIN many m ON f.k = m.k AND f.v < m.v WHERE coalesce(f.v,0) + coalesce(m.v,0) < 3
$$);
SELECT verify_plans($$
  SELECT 'filter after anti join', count(*), sum(m.id)
    FROM many m LEFT JOIN few f ON f.k = m.k AND f.v < m.v WHERE f.k IS NULL AND coalesce(f.id, m.id) % 2 = 0
$$);

SELECT plans_with('BroadcastHashJoin');
