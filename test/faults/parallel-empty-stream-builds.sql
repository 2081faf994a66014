-- When no row comes from the other side, a parallel plan's Hash Join does not read its small side.
-- Here that side is a partitioned table, and then another join.
CREATE TABLE p WITH (parallel_workers = 2) AS SELECT g AS id, g % 100 AS f FROM generate_series(1,300000) g;
CREATE TABLE s AS SELECT g AS id, (g <> 500)::int AS d FROM generate_series(1,2000) g;
CREATE TABLE e (id int, f int) PARTITION BY HASH (id);
CREATE TABLE e0 PARTITION OF e FOR VALUES WITH (modulus 2, remainder 0) WITH (parallel_workers = 2);
CREATE TABLE e1 PARTITION OF e FOR VALUES WITH (modulus 2, remainder 1) WITH (parallel_workers = 2);
INSERT INTO e SELECT * FROM p;
CREATE TABLE s2 AS SELECT generate_series(0,20) AS id;
ANALYZE e, p, s, s2;
SELECT count(*) FROM e JOIN s USING (id) WHERE e.f % 200 > 150 AND 1 / s.d > 0;
SELECT count(*) FROM p JOIN s2 ON s2.id = p.f LEFT JOIN s ON s.id = p.id + s2.id AND 1 / s.d > 0 WHERE p.f % 200 > 150;

-- And here the join could look its keys up in the empty side.
CREATE INDEX ON p (f);
CREATE TABLE few AS SELECT * FROM s WHERE id BETWEEN 480 AND 520;
ANALYZE few;
RESET hashrel.force; RESET min_parallel_table_scan_size; RESET parallel_setup_cost; RESET parallel_tuple_cost;
SELECT * FROM p JOIN few ON few.id = p.f WHERE p.id < p.f AND p.id > p.f AND 1 / few.d > 0 LIMIT 100000;
