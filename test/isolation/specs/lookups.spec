# A join that looks up its keys in an index sees its own snapshot, whatever is
# written and vacuumed meanwhile, and SERIALIZABLE sees what it has read.
#
# "fetched" needs the table's rows.  "covered" can be answered from the index,
# for pages that are all-visible.

setup
{
	CREATE TABLE item (id int, price int, note text)
		WITH (autovacuum_enabled = off, fillfactor = 90);
	CREATE TABLE wanted (id int);
	INSERT INTO item SELECT id, 1, 'old' FROM generate_series(2, 80000, 2) id;
	INSERT INTO wanted VALUES (10), (10000), (20000), (30000), (30001), (40000);
	CREATE INDEX ON item (id) INCLUDE (price);

	CREATE VIEW fetched AS SELECT id, price, note FROM item JOIN wanted USING (id);
	CREATE VIEW covered AS SELECT id, price FROM item JOIN wanted USING (id);

	CREATE FUNCTION read(view regclass, OUT access text, OUT rows text)
	LANGUAGE plpgsql AS $$
	DECLARE
		plan jsonb;
	BEGIN
		EXECUTE format('EXPLAIN (ANALYZE, FORMAT JSON) TABLE %s', view) INTO plan;
		access := coalesce(plan->0->'Plan'->>'Stream Access', 'stock');
		EXECUTE format('SELECT string_agg(v::text, '' '' ORDER BY id) FROM %s v', view)
			INTO rows;
	END $$;
}
setup { VACUUM (ANALYZE, FREEZE) item, wanted; }

teardown
{
	DROP TABLE item, wanted CASCADE;
	DROP FUNCTION read;
}

session one
setup
{
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock { SET hashrel.enabled = off; }
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step fetched { SELECT * FROM read('fetched'); }
step covered { SELECT * FROM read('covered'); }
step open { BEGIN; DECLARE paused NO SCROLL CURSOR FOR TABLE covered; FETCH paused; }
step resume { FETCH ALL paused; }
step add_wanted { INSERT INTO wanted VALUES (0); }
step commit1 { COMMIT; }

session two
step change
{
	UPDATE item SET note = 'new' WHERE id = 10000;
	UPDATE item SET price = 2 WHERE id = 20000;
	UPDATE item SET id = 30001 WHERE id = 50000;
	DELETE FROM item WHERE id = 40000;
}
step vacuum { VACUUM (INDEX_CLEANUP OFF) item; }
step read_wanted { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM wanted; }
step delete_match { DELETE FROM item WHERE id = 20000; }
step insert_match { INSERT INTO item VALUES (30001, 1, 'new'); }
step delete_other { DELETE FROM item WHERE id = 70000; }
step commit2 { COMMIT; }

# The changes show only after the snapshot is given up.
permutation repeatable fetched change vacuum fetched covered commit1 fetched covered
permutation open change vacuum resume commit1 vacuum covered

# A write to a row that was found, or of one that was looked for, closes a cycle.
permutation stock serializable fetched read_wanted delete_match add_wanted commit2 commit1
permutation serializable fetched read_wanted delete_match add_wanted commit2 commit1
permutation serializable covered read_wanted delete_match add_wanted commit2 commit1
permutation serializable read_wanted delete_match covered add_wanted commit2 commit1
permutation stock serializable covered read_wanted insert_match add_wanted commit2 commit1
permutation serializable covered read_wanted insert_match add_wanted commit2 commit1

# A write elsewhere in the table does not, as it would after a scan.
permutation serializable fetched read_wanted delete_other add_wanted commit2 commit1
