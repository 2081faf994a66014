-- Before 17, workers are not sent the value of a subquery in a run condition.
CREATE TABLE pw AS SELECT i id, i % 1000 g, (i::int8 * 7919) % 600011 v FROM generate_series(1, 300000) i;
ANALYZE pw;
SELECT count(*), sum(id) FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY v) r FROM pw) x WHERE r <= (SELECT 2);
