-- Where statistics alone promise one outer row, a volatile inner side is still read only once.
CREATE TABLE job WITH (autovacuum_enabled = off) AS SELECT g AS id, 0 AS status FROM generate_series(1, 20000) g;
CREATE TABLE task AS SELECT generate_series(1, 3000) AS id;
CREATE SEQUENCE calls;
ANALYZE job, task;
UPDATE job SET status = 1 WHERE id <= 200;
RESET hashrel.force; RESET parallel_setup_cost;
SELECT count(*) FROM job WHERE status = 1 AND id IN (SELECT id % 100 FROM task WHERE nextval('calls') > 0);
SELECT last_value FROM calls;
