# A join that is paused in a cursor keeps its snapshot through updates, deletes
# and VACUUM.  It is paused within a page of the stream, whose tuples it points
# to, and that page has dead rows that VACUUM would like to compact.

setup
{
	CREATE TABLE dim (id int, name text) WITH (autovacuum_enabled = off);
	CREATE TABLE fact (id int, dim_id int, note text) WITH (autovacuum_enabled = off);
	INSERT INTO dim SELECT id, repeat(md5(id::text), 8) FROM generate_series(1, 500) id;
	INSERT INTO fact SELECT id, id % 600, md5(id::text) FROM generate_series(1, 6000) id;
	ANALYZE dim, fact;

	CREATE VIEW joined AS
		SELECT concat_ws(',', f.id, f.note, d.id, d.name) AS line
		FROM fact f FULL JOIN dim d ON d.id = f.dim_id;

	CREATE FUNCTION fetch_lines(rows refcursor, wanted int) RETURNS SETOF text
	LANGUAGE plpgsql AS $$
	DECLARE
		line text;
	BEGIN
		FOR i IN 1..wanted LOOP
			FETCH rows INTO line;
			EXIT WHEN NOT FOUND;
			RETURN NEXT line;
		END LOOP;
	END $$;

	CREATE FUNCTION describe_join(OUT node_ran bool, OUT spilled bool)
	LANGUAGE plpgsql AS $$
	DECLARE
		plan jsonb;
	BEGIN
		EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) TABLE joined' INTO plan;
		node_ran := plan->0->'Plan'->>'Custom Plan Provider' = 'BroadcastHashJoin';
		spilled := (plan->0->'Plan'->>'Disk Usage')::int > 0;
	END $$;
}

teardown
{
	DROP TABLE dim, fact CASCADE;
	DROP FUNCTION fetch_lines, describe_join;
}

session reader
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
	RESET work_mem;
}
step spill { SET work_mem = '64kB'; SET hash_mem_multiplier = 1; }
step open
{
	BEGIN;
	SET LOCAL hashrel.enabled = off;
	CREATE TEMP TABLE expected ON COMMIT DROP AS TABLE joined;
	CREATE TEMP TABLE fetched (line text) ON COMMIT DROP;
	SET LOCAL hashrel.enabled = on;
	DECLARE paused CURSOR FOR TABLE joined;
	SELECT * FROM describe_join();
}
step fetch_some { INSERT INTO fetched SELECT fetch_lines('paused', 10); }
step fetch_rest { INSERT INTO fetched SELECT fetch_lines('paused', 100000); }
step compare
{
	SELECT (SELECT count(*) FROM fetched) AS fetched,
		   (SELECT count(*) FROM (TABLE expected EXCEPT ALL TABLE fetched) s) AS missing,
		   (SELECT count(*) FROM (TABLE fetched EXCEPT ALL TABLE expected) s) AS extra;
}
step commit { COMMIT; }

session writer
step thin_out { DELETE FROM fact WHERE id % 3 = 0; }
step update { UPDATE fact SET dim_id = dim_id + 1, note = 'new'; UPDATE dim SET name = 'new'; }
step delete { DELETE FROM fact WHERE id % 2 = 0; DELETE FROM dim WHERE id < 250; }
step insert { INSERT INTO fact SELECT id, 300, 'new' FROM generate_series(1, 2000) id; }
step vacuum { VACUUM (TRUNCATE off) dim, fact; }

# The writes come before the build, during the probe, and during a spilled one.
permutation thin_out open update delete vacuum insert fetch_rest compare commit
permutation thin_out open fetch_some update delete vacuum insert fetch_rest compare commit
permutation thin_out spill open fetch_some update delete vacuum insert fetch_rest compare commit
