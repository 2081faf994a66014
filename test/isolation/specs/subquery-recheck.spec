# The recheck of a concurrently updated row runs its subqueries again for the new
# version, though by then their results are cached and their rows hashed.
#
# Each schedule is run without hashrel and then with it.

setup
{
	CREATE TABLE target AS SELECT id, id % 3 AS region, 0 AS total FROM generate_series(1, 8) id;
	CREATE TABLE sale AS SELECT id % 6 AS region, id AS amount FROM generate_series(1, 60) id;
	ANALYZE target, sale;

	-- Runs a statement, and counts the nodes in its plan.
	CREATE FUNCTION run(statement text, OUT nodes int, OUT rows int)
	LANGUAGE plpgsql AS $$
	DECLARE
		plan text;
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
		nodes := regexp_count(plan, 'SubqueryCache|HashedRescan');
		EXECUTE statement;
		GET DIAGNOSTICS rows = ROW_COUNT;
	END $$;
}

teardown
{
	DROP TABLE target, sale;
	DROP FUNCTION run;
}

session mover
setup { BEGIN; }
# Row 7 moves to a region that has not been seen, and row 8 to one without sales.
step move { UPDATE target SET region = (id - 6) * 4 WHERE id > 6; }
step commit { COMMIT; }

session updater
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock { SET hashrel.enabled = off; }
step scalar
{
	SELECT * FROM run('UPDATE target t
		SET total = (SELECT sum(amount) FROM sale s WHERE s.region = t.region)');
}
step list
{
	SELECT * FROM run('DELETE FROM target
		WHERE region * 10 <> ALL (SELECT amount + 30 FROM sale) AND id > 1');
}
step loop
{
	SELECT * FROM run('UPDATE target t SET total = 1 WHERE EXISTS
		(SELECT FROM sale s WHERE s.amount = t.id + 100 OR s.region = t.region)');
}
step show { SELECT string_agg(concat_ws(' ', id, region, total), ', ' ORDER BY id) AS rows FROM target; }

permutation stock move scalar commit show
permutation move scalar commit show

permutation stock move list commit show
permutation move list commit show

permutation stock move loop commit show
permutation move loop commit show
