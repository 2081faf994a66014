-- A join whose keys are to reach the scan below a window. Pricing that crashed the planner.
CREATE TABLE gt AS SELECT i id, i % 100 g, (i * 7919) % 20011 v FROM generate_series(1, 20000) i;
CREATE TABLE gu AS SELECT i id, i % 10 k FROM generate_series(1, 10000) i;
ANALYZE gt, gu;
SELECT count(*), sum(x.id) FROM gu JOIN (SELECT g, id, row_number() OVER (PARTITION BY g ORDER BY v) rn FROM gt) x ON x.g = gu.k AND gu.id < 5 WHERE rn < 4;
