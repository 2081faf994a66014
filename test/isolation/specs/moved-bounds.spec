# A snapshot that is older than a partition's bounds may see rows outside them,
# so the join must not skip that partition.

setup
{
	CREATE TABLE fact (k int) PARTITION BY RANGE (k);
	CREATE TABLE fact_low PARTITION OF fact FOR VALUES FROM (0) TO (20);
	CREATE TABLE fact_middle PARTITION OF fact FOR VALUES FROM (20) TO (50);
	CREATE TABLE fact_rest PARTITION OF fact DEFAULT;
	CREATE TABLE dim AS VALUES (15), (55);
	INSERT INTO fact SELECT g % 100 FROM generate_series(1, 2000) g;
	ANALYZE fact, dim;

	CREATE VIEW joined AS
		SELECT k, count(*) FROM fact JOIN dim ON k = column1 GROUP BY k ORDER BY k;

	CREATE FUNCTION partitions_skipped() RETURNS jsonb LANGUAGE plpgsql AS $$
	DECLARE
		plan jsonb;
	BEGIN
		EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) TABLE joined' INTO plan;
		RETURN jsonb_path_query_first(plan, '$.**."Partitions Skipped"');
	END $$;
}

teardown
{
	DROP TABLE fact, dim CASCADE;
	DROP FUNCTION partitions_skipped;
}

session reader
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
}
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM dim; }
step join { TABLE joined; SELECT partitions_skipped(); }
step stock { SET LOCAL hashrel.enabled = off; TABLE joined; }
step commit { COMMIT; }

session writer
step split_default
{
	DELETE FROM fact WHERE k BETWEEN 50 AND 59;
	CREATE TABLE fact_high PARTITION OF fact FOR VALUES FROM (50) TO (60);
}
step narrow
{
	DELETE FROM fact WHERE k BETWEEN 10 AND 19;
	ALTER TABLE fact DETACH PARTITION fact_low;
	ALTER TABLE fact ATTACH PARTITION fact_low FOR VALUES FROM (0) TO (10);
}

permutation snapshot split_default join stock commit join
permutation snapshot narrow join stock commit join
