# The join runs on a hot standby, and yields to recovery like any query.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $primary = new_server('primary', 'wal_level = replica', 'max_wal_senders = 4');
$primary->start;
create_tables($primary);
$primary->safe_psql('postgres', 'CREATE EXTENSION hashrel');
$primary->backup('base');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

sub replicate
{
	$primary->safe_psql('postgres', $_[0]);
	$primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
	return;
}

my $session = Hashrel::Session->new($standby);
my $query = q{
	SELECT count(*), sum(hashtext(concat(f.note, d.name)))
	FROM fact f FULL JOIN dim d ON d.id = f.dim_id};

is($session->query('SELECT pg_is_in_recovery()'), 't', 'the standby is in recovery');
is($session->query($JOIN), $JOIN_RESULT, 'it has the rows of the backup');

replicate('DELETE FROM fact WHERE id % 3 = 0; UPDATE dim SET id = -id WHERE id % 5 = 0');
is($session->query($query), $primary->safe_psql('postgres', $query),
	'it sees replayed changes');
joins_as_stock($session, $query, 'serial');

$session->query('SET max_parallel_workers_per_gather = 1');
like(joins_as_stock($session, $query, 'parallel'), qr/Parallel $NODE/, 'the plan is parallel');

$session->query("SET work_mem = '64kB'");
like(joins_as_stock($session, $query, 'spilled'), qr/Disk Usage/, 'the join spills');

# An old snapshot keeps the primary from pruning, which would cancel any query.
my $old_snapshot = Hashrel::Session->new($primary);
$old_snapshot->query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');

# Stock's plan does not use this index, and so does not mind its being dropped.
replicate(q{
	CREATE INDEX spare ON fact (dim_id);
	CREATE TABLE picked AS SELECT generate_series(1, 2000) AS id;
	ANALYZE picked;
	DELETE FROM picked WHERE id > 10});
my $lookups = q{
	SELECT count(*), sum(f.id) FROM fact f JOIN picked p ON p.id = f.dim_id
	WHERE p.id > (SELECT 0 FROM pg_advisory_xact_lock_shared(1))};
my $expected = stock_result($session, $lookups);
my $onlooker = Hashrel::Session->new($standby);

$session->query("RESET ALL; PREPARE lookups AS $lookups");
like(node_runs($session, 'EXECUTE lookups', 'lookups'),
	qr/Lookup Index: spare.*Index Lookups/s, 'a prepared join uses the index');
$onlooker->query('SELECT pg_advisory_lock(1)');
$session->start('EXECUTE lookups');

sub waits_for
{
	return $onlooker->query("SELECT count(*) FROM pg_locks WHERE $_[0] AND NOT granted");
}

wait_until('the join is paused before its first lookup', sub { waits_for("locktype = 'advisory'") });
$primary->safe_psql('postgres', 'DROP INDEX CONCURRENTLY spare; SELECT txid_current()');
wait_until(
	'recovery drops the index, or waits for it',
	sub {
		waits_for("locktype = 'relation'")
		  || $onlooker->query("SELECT count(*) FROM pg_class WHERE relname = 'spare'") == 0;
	});
$onlooker->quit;
is($session->finish, $expected, 'the join survives the primary dropping that index');
$old_snapshot->quit;

my $rows = 'SELECT f.id FROM fact f JOIN dim d ON d.id = f.dim_id';
$session->query('RESET ALL');
node_runs($session, $rows, 'cursor');
$session->query("BEGIN; DECLARE paused CURSOR FOR $rows; FETCH paused");
$standby->append_conf('postgresql.conf', 'max_standby_streaming_delay = 0');
$standby->reload;
replicate('TRUNCATE fact');
like($session->attempt('FETCH ALL paused'), qr/conflict with recovery/,
	'a paused join gives way to recovery');

$session->quit;
$_->stop for $standby, $primary;
done_testing();
