-- Equal expressions and constants that grouping sets make differ, below a sort.
CREATE TABLE gs AS SELECT i % 100 g, i v FROM generate_series(1, 20000) i;
ANALYZE gs;
SELECT count(*), count(one), sum(r) FROM (SELECT 1 AS one, v, rank() OVER (PARTITION BY v ORDER BY g) r FROM gs GROUP BY GROUPING SETS ((v, one), (v, g))) z;
SELECT count(*), count(one) FROM (SELECT DISTINCT ON (v, g) 'a'::text AS one, v, g FROM gs GROUP BY GROUPING SETS ((v, one), (v, g)) ORDER BY v, g) z;
SELECT count(*), count(a), count(b), count(a + b), sum(c) FROM (SELECT a, b, count(*) OVER (PARTITION BY v) c FROM (SELECT g a, g b, v FROM gs) q GROUP BY GROUPING SETS ((v, a), (v, b))) z;
