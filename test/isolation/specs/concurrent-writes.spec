# A join under a statement that writes or locks rows, while another transaction
# updates row 1, deletes row 2, and changes the keys of rows 3 and 4: one to a
# key that matches another source row, and one to a key that matches none.
#
# Each schedule is run without hashrel and then with it.

setup
{
	CREATE TABLE target (id int PRIMARY KEY, k int, v int);
	CREATE TABLE parted (LIKE target) PARTITION BY RANGE (id);
	CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (3);
	CREATE TABLE parted_high PARTITION OF parted DEFAULT;
	CREATE TABLE source (k int, amount int);
	INSERT INTO target SELECT id, id * 10, 0 FROM generate_series(1, 6) id;
	UPDATE target SET k = -6 WHERE id = 6;
	INSERT INTO parted TABLE target;
	INSERT INTO source SELECT k, k + 1000 FROM generate_series(1, 2000) k;
	ANALYZE target, parted, source;

	-- Runs a statement.  A recheck must not read the whole source again.
	CREATE FUNCTION run(statement text, OUT nodes int, OUT rows int, OUT one_scan bool)
	LANGUAGE plpgsql AS $$
	DECLARE
		plan text;
		read_before int8 := pg_stat_get_xact_tuples_returned('source'::regclass);
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
		nodes := regexp_count(plan, 'BroadcastHashJoin');
		EXECUTE statement;
		GET DIAGNOSTICS rows = ROW_COUNT;
		one_scan := pg_stat_get_xact_tuples_returned('source'::regclass) - read_before <= 2000;
	END $$;

	CREATE TABLE locked (LIKE target);
	CREATE VIEW outcome AS
		SELECT name, string_agg(concat_ws(':', id, k, v), ' ' ORDER BY id, k) AS rows
		FROM (SELECT 'target' AS name, * FROM target UNION ALL
			  SELECT 'parted', * FROM parted UNION ALL
			  SELECT 'locked', * FROM locked) all_rows
		GROUP BY name ORDER BY name;
}

teardown
{
	DROP TABLE target, parted, source, locked CASCADE;
	DROP FUNCTION run;
}

session rival
setup { BEGIN; }
step change
{
	UPDATE target SET v = v + 1 WHERE id IN (1, 6);
	DELETE FROM target WHERE id = 2;
	UPDATE target SET k = CASE id WHEN 3 THEN 31 ELSE -4 END WHERE id IN (3, 4);
	UPDATE parted SET v = v + 1 WHERE id IN (1, 6);
	DELETE FROM parted WHERE id = 2;
	UPDATE parted SET k = CASE id WHEN 3 THEN 31 ELSE -4 END WHERE id IN (3, 4);
}
step commit { COMMIT; }

session writer
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock { SET hashrel.enabled = off; }
step update
{
	SELECT * FROM run('UPDATE target t SET v = v + amount FROM source s WHERE s.k = t.k');
}
step update_parted
{
	SELECT * FROM run('UPDATE parted t SET v = v + amount FROM source s WHERE s.k = t.k');
}
step update_grouped
{
	SELECT * FROM run('UPDATE target t SET v = v + total
		FROM (SELECT k, sum(amount) AS total FROM source GROUP BY k) s WHERE s.k = t.k');
}
step delete
{
	SELECT * FROM run('DELETE FROM target t USING source s WHERE s.k = t.k AND v < 1');
}
step semi
{
	SELECT * FROM run('UPDATE target t SET v = v + 100
		WHERE EXISTS (SELECT FROM source s WHERE s.k = t.k)');
}
step anti
{
	SELECT * FROM run('UPDATE parted t SET v = v + 100
		WHERE NOT EXISTS (SELECT FROM source s WHERE s.k = t.k AND s.k < 25)');
}
step merge
{
	SELECT * FROM run('MERGE INTO target t
		USING (SELECT * FROM source WHERE k IN (10, 20, 30, 40, 50, 70)) s ON s.k = t.k
		WHEN MATCHED THEN UPDATE SET v = v + amount
		WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.k, amount)');
}
step merge_parted
{
	SELECT * FROM run('MERGE INTO parted t USING source s ON s.k = t.k
		WHEN MATCHED AND v = 0 THEN DELETE
		WHEN MATCHED THEN UPDATE SET v = v + amount');
}
step upsert
{
	SELECT * FROM run('INSERT INTO target SELECT p.id, p.k, amount FROM parted p JOIN source USING (k)
		ON CONFLICT (id) DO UPDATE SET v = target.v + excluded.v');
}
step lock
{
	SELECT * FROM run('INSERT INTO locked
		SELECT id, k, v + amount FROM target JOIN source USING (k) FOR UPDATE');
}
step lock_outer
{
	SELECT * FROM run('INSERT INTO locked
		SELECT id, t.k, v + amount FROM parted t LEFT JOIN source s ON s.k = t.k FOR SHARE OF t');
}
step show { TABLE outcome; }

permutation stock change update commit show
permutation change update commit show
permutation stock change update_parted commit show
permutation change update_parted commit show
permutation stock change update_grouped commit show
permutation change update_grouped commit show
permutation stock change delete commit show
permutation change delete commit show
permutation stock change semi commit show
permutation change semi commit show
permutation stock change anti commit show
permutation change anti commit show
permutation stock change merge commit show
permutation change merge commit show
permutation stock change merge_parted commit show
permutation change merge_parted commit show
permutation stock change upsert commit show
permutation change upsert commit show
permutation stock change lock commit show
permutation change lock commit show
permutation stock change lock_outer commit show
permutation change lock_outer commit show
