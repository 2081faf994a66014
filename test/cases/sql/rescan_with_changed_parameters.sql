-- A join run once per outer row reflects each new parameter and carries no
-- matches, key range or null flag over from the run before.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE b AS SELECT g AS id, g % 6 AS grp,
       CASE g % 6 WHEN 0 THEN g WHEN 1 THEN g::int8 * 1000000007 WHEN 2 THEN 8 WHEN 3 THEN nullif(g, 9) WHEN 4 THEN -g END AS k
  FROM generate_series(1,300) g;
CREATE TABLE s AS SELECT g AS id, g % 7 AS grp,
       CASE WHEN g % 10 = 0 THEN (g / 10)::int8 * 1000000007 WHEN g % 97 = 0 THEN NULL ELSE g % 500 - 200 END AS k
  FROM generate_series(1,3000) g;
CREATE TABLE p (n int, v int);
INSERT INTO p VALUES (1,0),(2,1),(3,99),(4,3),(5,2),(6,2),(7,5),(8,NULL),(9,4),(10,0);
ANALYZE b, s, p;
SELECT verify_plans($$
  SELECT 'small side', n, x.* FROM p, LATERAL (SELECT count(*), sum(s.id * b.id) FROM s JOIN b ON s.k = b.k WHERE b.grp = p.v) x ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'large side', n, x.* FROM p, LATERAL (SELECT count(*), count(z.id), count(b.id), sum(b.id)
    FROM (SELECT * FROM s WHERE grp = p.v) z FULL JOIN b ON z.k = b.k) x ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'small side key', n, (SELECT sum(s.id * b.id) FROM s JOIN b ON s.k = b.k + p.v) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'large side key', n, (SELECT sum(s.id * b.id) FROM s JOIN b ON s.k + p.v = b.k) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'extra condition', n, (SELECT count(*) - count(s.id) FROM s RIGHT JOIN b ON s.k = b.k AND s.grp + b.grp = p.v) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'semi', n, (SELECT sum(id) FROM b WHERE EXISTS (SELECT FROM s WHERE s.k = b.k AND s.grp <> p.v)) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'anti', n, (SELECT sum(id) FROM b WHERE NOT EXISTS (SELECT FROM s WHERE s.k = b.k AND s.grp <> p.v)) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'not in', n, (SELECT count(*) FROM s WHERE k NOT IN (SELECT k FROM b WHERE grp = p.v)) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'stopped part way', n, (SELECT count(*) FROM (SELECT 1 FROM s JOIN b ON s.k = b.k WHERE s.id > p.n LIMIT CASE WHEN p.n % 2 = 1 THEN 3 END) z) FROM p ORDER BY n
$$);
SELECT verify_plans($$
  SELECT 'through an inner subquery', n, (SELECT count(*) FROM s JOIN b ON s.k = b.k WHERE b.grp = (SELECT max(q.v) FROM p q WHERE q.n = p.n)) FROM p ORDER BY n
$$);

SELECT plans_with('BroadcastHashJoin');
