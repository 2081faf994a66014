# The recheck of a concurrently updated row runs the node where it is in a
# subplan.  See concurrent-writes.spec for joins at the level that writes.
#
# Each schedule is run without hashrel and then with it.

setup
{
	CREATE TABLE target (id int, region int, total int);
	CREATE TABLE store (id int, region int);
	CREATE TABLE sale (store_id int, amount int);
	INSERT INTO target VALUES (1, 1, 0), (2, 2, 0), (3, 1, 0);
	INSERT INTO store SELECT id, id % 3 FROM generate_series(1, 9) id;
	INSERT INTO sale SELECT id % 10, id FROM generate_series(1, 1000) id;
	ANALYZE target, store, sale;

	CREATE VIEW region_sale AS
		SELECT region, amount FROM sale JOIN store ON id = store_id;

	-- Runs a statement, and counts the nodes in its plan.
	CREATE FUNCTION run(statement text, OUT nodes int, OUT rows int)
	LANGUAGE plpgsql AS $$
	DECLARE
		plan text;
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
		nodes := regexp_count(plan, 'BroadcastHashJoin');
		EXECUTE statement;
		GET DIAGNOSTICS rows = ROW_COUNT;
	END $$;
}

teardown
{
	DROP TABLE target, store, sale CASCADE;
	DROP FUNCTION run;
}

session mover
setup { BEGIN; }
# Row 1 moves to another region, and row 3 to one without stores.
step move { UPDATE target SET region = id + 1 WHERE id <> 2; }
step commit { COMMIT; }

session updater
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock { SET hashrel.enabled = off; }
step correlated
{
	SELECT * FROM run('UPDATE target t
		SET total = (SELECT sum(amount) FROM region_sale s WHERE s.region = t.region)');
}
step hashed
{
	SELECT * FROM run('UPDATE target SET total = 1
		WHERE region IN (SELECT region FROM region_sale) OR total < 0');
}
step subquery
{
	SELECT * FROM run('UPDATE target t SET total = s.sum
		FROM (SELECT region, sum(amount) FROM region_sale GROUP BY region) s
		WHERE s.region <= t.region AND s.region = 1');
}
step show { SELECT * FROM target ORDER BY id; }

permutation stock move correlated commit show
permutation move correlated commit show

permutation stock move hashed commit show
permutation move hashed commit show

permutation stock move subquery commit show
permutation move subquery commit show
