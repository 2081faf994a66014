-- A parallel INTERSECT or EXCEPT ALL returns the other input's spelling of equal values (5.000 for 5.0, other char padding), varying from run to run.
CREATE TABLE l2 AS SELECT (i % 100000)::numeric(10,1) AS n, (i % 100000)::text::char(7) AS c FROM generate_series(1, 200000) i;
CREATE TABLE r2 AS SELECT (100000 - i)::numeric(10,3) AS n, (100000 - i)::text::char(10) AS c FROM generate_series(1, 100000) i;
ANALYZE l2, r2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT scale(n), count(*) FROM (SELECT n FROM l2 EXCEPT ALL SELECT n FROM r2) x GROUP BY 1 ORDER BY 1;
SELECT count(DISTINCT scale(n)) FROM (SELECT n FROM l2 INTERSECT SELECT n FROM r2) x;
SELECT count(DISTINCT octet_length(c)) FROM (SELECT c FROM l2 INTERSECT ALL SELECT c FROM r2) x;
DROP TABLE l2, r2;
