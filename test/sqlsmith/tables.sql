-- sqlsmith joins any two columns of one type, so all draw on the same few values.
CREATE ROLE smith LOGIN;
GRANT CREATE ON SCHEMA public TO smith;
SET ROLE smith;

CREATE TABLE large AS
SELECT g AS id,
       nullif(g % 60, 7) AS i4,
       (g % 25)::int2 AS i2,
       nullif(g % 90, 3)::int8 * 1000000007 AS i8,
       (g % 40 / 4.0)::float8 AS f8,
       (g % 30)::numeric AS n,
       nullif('v' || g % 50, 'v9') AS t,
       date '2020-01-01' + g % 70 AS d,
       md5((g % 45)::text)::uuid AS u,
       g % 3 = 0 AS b,
       ARRAY[g % 5, g % 4] AS a
FROM generate_series(1, 1000) g;

CREATE TABLE small AS SELECT * FROM large WHERE id <= 20;
CREATE TABLE empty (LIKE large);

CREATE TABLE medium AS SELECT * FROM large WHERE id % 7 = 0;
ALTER TABLE medium ADD PRIMARY KEY (id), DROP COLUMN i2, ADD COLUMN added int DEFAULT 5;

CREATE TABLE parted (LIKE large) PARTITION BY RANGE (i4);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (30);
CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
INSERT INTO parted SELECT * FROM large WHERE id <= 300;

CREATE VIEW joined AS
SELECT l.id, l.t, m.i8, s.i4 FROM large l LEFT JOIN medium m USING (id) FULL JOIN small s ON s.i4 = m.i4;
CREATE VIEW not_in AS
SELECT id, i4, t FROM large WHERE i4 NOT IN (SELECT id FROM small);

RESET ROLE;
VACUUM ANALYZE;

-- Plans that are parallel for the larger tables, and joins that spill.
ALTER ROLE smith SET hashrel.force = on;
ALTER ROLE smith SET parallel_setup_cost = 0;
ALTER ROLE smith SET parallel_tuple_cost = 0;
ALTER ROLE smith SET min_parallel_table_scan_size = '64kB';
ALTER ROLE smith SET work_mem = '64kB';
ALTER ROLE smith SET temp_file_limit = '1GB';
ALTER ROLE smith SET jit = off;

-- A sample of the plans shows that the node ran.
ALTER ROLE smith SET auto_explain.log_min_duration = 0;
ALTER ROLE smith SET auto_explain.sample_rate = 0.1;
