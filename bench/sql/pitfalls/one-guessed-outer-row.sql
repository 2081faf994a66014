-- Statistics give one row for a value that is newer than they are. The inner side should still be read once.
CREATE TABLE job WITH (autovacuum_enabled = off) AS SELECT g AS id, 0 AS status, 5000 + g % 1000 AS k FROM generate_series(1, 20000) g;
CREATE TABLE visit AS SELECT g AS id, g % 1000 AS country FROM generate_series(1, 100000) g;
ANALYZE job, visit;
UPDATE job SET status = 1 WHERE id <= 2000;
-- name: exists
SELECT count(*) FROM job j WHERE status = 1 AND EXISTS (SELECT FROM visit v WHERE v.country + 0 = j.k AND 1 / (v.id + 1) < 5);
