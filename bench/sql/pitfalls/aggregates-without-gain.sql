-- Aggregates that batches cannot help should cost little more than core's.
CREATE TABLE readings AS
SELECT g AS id, g % 1000 AS sensor, g % 37 AS code, 'NaN'::numeric AS missing, 1e40 + g AS huge
FROM generate_series(1, 500000) g;
CREATE INDEX ON readings (sensor);
CREATE TABLE sensors AS SELECT g AS id FROM generate_series(0, 999) g;
VACUUM ANALYZE readings, sensors;
-- name: sum-of-nans
SELECT sum(missing) FROM readings;
-- name: sum-of-41-digits
SELECT sum(huge) FROM readings;
-- name: sorted-groups-of-one-row
SELECT sum(n) FROM (SELECT id + 1, count(*) AS n FROM readings GROUP BY 1 ORDER BY 1) s;
-- name: correlated-count-distinct
SELECT sum((SELECT count(DISTINCT code) FROM readings r WHERE r.sensor = s.id)) FROM sensors s;
