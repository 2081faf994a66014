-- A UNION whose rows are converted for the operation around it.
CREATE TABLE a AS SELECT i % 100 g FROM generate_series(1, 20000) i;
CREATE TABLE b AS SELECT i % 10 k FROM generate_series(1, 10000) i;
ANALYZE a, b;
SELECT count(*), sum(g) FROM ((SELECT g FROM a UNION SELECT k FROM b) UNION ALL SELECT 0.5::float8) z;
SELECT count(*), sum(g) FROM ((SELECT g FROM a UNION SELECT k FROM b) EXCEPT SELECT 1.0) z;
SELECT 1 UNION SELECT 2 ORDER BY 1;
