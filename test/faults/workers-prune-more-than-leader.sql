-- A function marked STABLE prunes one partition more in the workers, as a wrapper of the clock can.
CREATE FUNCTION cutoff() RETURNS int LANGUAGE plpgsql STABLE PARALLEL SAFE AS
$$ BEGIN RETURN CASE WHEN pg_backend_pid() = current_setting('x.leader')::int THEN 0 ELSE 150 END; END $$;
CREATE TABLE r (id int, k int) PARTITION BY RANGE (k);
CREATE TABLE r0 PARTITION OF r FOR VALUES FROM (0) TO (100);
CREATE TABLE r1 PARTITION OF r FOR VALUES FROM (100) TO (200);
CREATE TABLE r2 PARTITION OF r FOR VALUES FROM (200) TO (300);
INSERT INTO r SELECT g, 160 + g % 2 * 90 FROM generate_series(1, 400000) g;
CREATE INDEX ON r (id);
CREATE TABLE s AS SELECT g * 131 AS id FROM generate_series(1, 300) g;
ANALYZE r, s;
SELECT set_config('x.leader', pg_backend_pid()::text, false) IS NULL;
SET enable_parallel_append = off; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
SELECT count(*) FROM r WHERE k > cutoff();
SELECT count(*) FROM r JOIN s USING (id) WHERE k > cutoff();
