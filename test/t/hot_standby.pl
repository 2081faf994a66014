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
