# SERIALIZABLE finds the same conflicts through the node as through a stock join.
#
# Each session reads the total of the open accounts and then changes it: a write
# skew.  Each schedule is run without hashrel and then with it.

setup
{
	CREATE TABLE account (id int, open bool);
	CREATE TABLE entry (account_id int, amount int);
	CREATE TABLE unrelated (id int);
	INSERT INTO account SELECT id, id <= 2 FROM generate_series(1, 10) id;
	INSERT INTO entry SELECT id % 10 + 1, 1 FROM generate_series(1, 1000) id;
	ANALYZE account, entry;

	CREATE VIEW total AS
		SELECT sum(amount) FROM entry JOIN account ON id = account_id WHERE open;

	CREATE FUNCTION node_is_used() RETURNS bool LANGUAGE plpgsql AS $$
	DECLARE
		plan text;
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) TABLE total' INTO plan;
		RETURN plan LIKE '%BroadcastHashJoin%';
	END $$;
}

teardown
{
	DROP TABLE account, entry, unrelated CASCADE;
	DROP FUNCTION node_is_used;
}

session one
setup
{
	BEGIN ISOLATION LEVEL SERIALIZABLE;
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock1 { SET hashrel.enabled = off; }
step read1 { SELECT sum, node_is_used() FROM total; }
step add_entry1 { INSERT INTO entry VALUES (1, 100); }
step commit1 { COMMIT; }

session two
setup
{
	BEGIN ISOLATION LEVEL SERIALIZABLE;
	LOAD 'hashrel';
	SET hashrel.force = on;
	SET hashrel.enabled = on;
}
step stock2 { SET hashrel.enabled = off; }
step read2 { SELECT sum, node_is_used() FROM total; }
step drop_entries2 { DELETE FROM entry WHERE account_id = 9; }
step open_account2 { UPDATE account SET open = true WHERE id = 3; }
step write_elsewhere2 { INSERT INTO unrelated VALUES (1); }
step commit2 { COMMIT; }

# A write to the build side, after it was read.
permutation stock1 stock2 read1 read2 add_entry1 open_account2 commit1 commit2
permutation read1 read2 add_entry1 open_account2 commit1 commit2

# Writes before the reads, one to rows that the runtime filter drops.
permutation stock1 stock2 add_entry1 drop_entries2 read1 read2 commit1 commit2
permutation add_entry1 drop_entries2 read1 read2 commit1 commit2

# No cycle, so both commit.
permutation stock1 stock2 read1 read2 add_entry1 write_elsewhere2 commit1 commit2
permutation read1 read2 add_entry1 write_elsewhere2 commit1 commit2
