-- Unmatched rows of the small side appear exactly once, however the large
-- side is split up and even if it is empty.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE dim (id int, k int);
INSERT INTO dim SELECT g, CASE WHEN g % 50 = 0 THEN NULL ELSE g / 2 END FROM generate_series(1,1025) g;
-- each key is confined to a short stretch of pages
CREATE TABLE fact AS SELECT g AS id, (g / 200) * 2 AS k FROM generate_series(1,60000) g;
CREATE TABLE parts (id int, k int) PARTITION BY RANGE (k);
CREATE TABLE parts1 PARTITION OF parts FOR VALUES FROM (0) TO (100);
CREATE TABLE parts2 PARTITION OF parts FOR VALUES FROM (100) TO (300);
CREATE TABLE parts3 (k int, id int);
ALTER TABLE parts ATTACH PARTITION parts3 DEFAULT;
INSERT INTO parts SELECT id, k FROM fact WHERE id % 10 = 0 AND k NOT BETWEEN 100 AND 299;
CREATE TABLE nothing (id int, k int);
ANALYZE dim, fact, parts, nothing;
SELECT verify_plans($$
  SELECT 'right', count(*), count(*) FILTER (WHERE f.id IS NULL), sum(d.id) FILTER (WHERE f.id IS NULL)
    FROM fact f RIGHT JOIN dim d ON f.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), count(f.id), count(d.id), sum(hashtext((f.id,d.id)::text)) FROM fact f FULL JOIN dim d ON f.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'partitions', count(*), count(p.id), count(d.id), sum(hashtext((p.id,d.id)::text)) FROM parts p FULL JOIN dim d ON p.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'large side filtered away', count(*), sum(d.id) FROM (SELECT * FROM fact WHERE id % 7 = 9) f RIGHT JOIN dim d ON f.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'small side filtered away', count(*), sum(f.id) FROM fact f FULL JOIN (SELECT * FROM dim WHERE id % 7 = 9) d ON f.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'only null keys', count(*), count(d.id) FROM fact f FULL JOIN (SELECT * FROM dim WHERE k IS NULL) d ON f.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'no pages', count(*), sum(d.id) FROM nothing n FULL JOIN dim d ON n.k = d.k
$$);
SELECT verify_plans($$
  SELECT 'both empty', count(*) FROM nothing a FULL JOIN nothing b ON a.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'early stop', count(*) FROM (SELECT 1 FROM fact f FULL JOIN dim d ON f.k = d.k LIMIT 17) x
$$);
SELECT verify_plans($$
  SELECT 'stop among unmatched', count(*) FROM (SELECT 1 FROM fact f FULL JOIN dim d ON f.k = d.k WHERE f.id IS NULL LIMIT 3) x
$$);

SELECT plans_with('BroadcastHashJoin');
