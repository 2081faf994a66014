# With 8 and 16 workers, all of which help to build and index one relation.
#
# A lock holds the workers in the build side's scan until all have arrived.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Session;
use Hashrel::Test;

my $node = new_server(
	'main',
	'max_worker_processes = 20',
	'max_parallel_workers = 16',
	'max_connections = 20',
	'shared_buffers = 32MB',
	'work_mem = 16MB',
	'cpu_tuple_cost = 0.1');
$node->start;
$node->safe_psql(
	'postgres', q{
	CREATE TABLE built WITH (parallel_workers = 16) AS
		SELECT id, nullif(id * 7919 % 100003, 5) AS n, repeat('x', id % 20) AS t
		FROM generate_series(1, 100000) id;
	CREATE TABLE streamed WITH (parallel_workers = 16) AS
		SELECT id, id * 3 % 110000 AS n FROM generate_series(1, 30000) id;
	ANALYZE built, streamed;
	UPDATE pg_class SET reltuples = 1e8 WHERE oid = 'streamed'::regclass;

	CREATE FUNCTION gate(int, lock int DEFAULT 1) RETURNS bool STABLE PARALLEL SAFE COST 1
	LANGUAGE plpgsql AS $$
	BEGIN
		PERFORM pg_advisory_xact_lock_shared(lock);
		RETURN true;
	END $$;
	CREATE VIEW gated AS SELECT * FROM built WHERE id % 100 <> 0 OR gate(id)});

my $session = Hashrel::Session->new($node);
my $keeper = Hashrel::Session->new($node);

sub waiting_at_gate
{
	my ($lock) = @_;

	return $keeper->query(
		"SELECT count(*) FROM pg_locks WHERE objid = $lock AND NOT granted");
}

# Returns what the server logged meanwhile.  With $emitters, that many processes
# must come to the second gate.
sub runs_with_all
{
	my ($workers, $name, $query, $emitters) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $expected = stock_result($session,
		"SET LOCAL max_parallel_workers_per_gather = 0; $query");
	my $log_start = -s $node->logfile;

	$keeper->query('SELECT pg_advisory_lock(1), pg_advisory_lock(2)');
	$session->start($query);
	wait_until("$workers workers and the leader have arrived",
		sub { waiting_at_gate(1) == $workers + 1 });
	$keeper->query('SELECT pg_advisory_unlock(1)');
	wait_until("$emitters processes have unmatched rows",
		sub { waiting_at_gate(2) >= $emitters })
	  if $emitters;
	$keeper->query('SELECT pg_advisory_unlock(2)');
	is($session->finish, $expected, "$workers workers, $name: the rows are stock's");
	return slurp_file($node->logfile, $log_start);
}

sub full_join
{
	my ($key, $stream) = @_;

	return sprintf(
		q{SELECT count(*), count(s.id), sum(hashtext(concat(s.id, b.id, b.t)))
		  FROM %s s FULL JOIN gated b ON (%s) = (%s)},
		$stream // 'streamed', $key =~ s/\?/s.n/gr, $key =~ s/\?/b.n/gr);
}

my %queries = (
	'dense, unique' => full_join('? * 5'),
	'dense, grouped' => full_join('? / 3 * 7'),
	'sparse, unique' => full_join('? * 1000003::int8'),
	'sparse, grouped' => full_join('? / 3 * 1000003::int8'),
	'packed' => full_join('? / 300, ? % 300'),
	'bytes' => full_join('(? / 2)::text'),
	'right anti' => q{SELECT count(*), sum(id) FROM gated b
		WHERE NOT EXISTS (SELECT FROM streamed s WHERE s.n = b.n)},
	'right semi' => q{SELECT count(*), sum(id) FROM gated b
		WHERE EXISTS (SELECT FROM streamed s WHERE s.n / 2 = b.n / 2)});

$session->query('SET log_min_messages = debug1');
for my $workers (8, 16)
{
	$session->query("SET max_parallel_workers_per_gather = $workers");
	for my $name (sort keys %queries)
	{
		like(
			runs_with_all($workers, $name, $queries{$name}),
			qr/hashrel sealed 99999 rows in 24 regions/,
			"$workers workers, $name: sealing is shared");
	}

	# The aggregate, and so the second gate, must be below the Gather.  A
	# condition that always holds makes the planner expect many unmatched rows.
	$session->query('SET parallel_tuple_cost = 10');
	runs_with_all(
		$workers, 'sharing out a right anti join',
		q{SELECT count(*) FILTER (WHERE gate(id, 2)) FROM gated b
		  WHERE NOT EXISTS (SELECT FROM streamed s WHERE s.n = b.n
							AND (s.id + b.id) % 1 = 0)}, 9);
	runs_with_all(
		$workers, 'sharing out a full join',
		q{SELECT count(*) FILTER (WHERE s.id IS NOT NULL OR gate(b.id, 2))
		  FROM streamed s FULL JOIN gated b USING (n)}, 9);
	$session->query('RESET parallel_tuple_cost');

	$session->query("SET work_mem = '64kB'");
	unlike(runs_with_all($workers, 'spilled', full_join('?')),
		qr/hashrel sealed/, "$workers workers, spilled: nothing is sealed");
	like(
		node_runs($session, full_join('?'), "$workers workers, spilled"),
		qr/Disk Usage/, "$workers workers, spilled: it goes to disk");
	$session->query('RESET work_mem');
}

# One region has far more words than slots, so one process starts again alone.
$session->query('SET hashrel.debug_collide_hashes = on');
like(
	runs_with_all(
		16, 'colliding',
		full_join('greatest(?, 85000) * 1000003::int8',
			'(SELECT id, n / 5 + 85000 AS n FROM streamed WHERE id % 100 = 0)')),
	qr/hashrel sealed 100000 rows in 1 regions/,
	'colliding: sealing is not shared');

$node->stop;
done_testing();
