# Every way of loading the library works, without CREATE EXTENSION too.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main', "session_preload_libraries = ''");
$node->start;
create_tables($node);

# A worker loads what its leader has loaded.
sub is_active
{
	my ($session, $name) = @_;

	joins_as_stock($session, $JOIN, $name);
	$session->query(
		'SET max_parallel_workers_per_gather = 2; SET parallel_leader_participation = off');
	like(
		joins_as_stock($session, $JOIN, "$name, in workers"),
		qr/Workers Launched: [12].*Parallel $NODE/s,
		"$name: workers are launched");
	$session->quit;
	return;
}

my $session = Hashrel::Session->new($node);
unlike($session->query("PREPARE early AS $JOIN; EXPLAIN EXECUTE early"),
	$NODE, 'nothing happens until the library is loaded');
$session->query("LOAD 'hashrel'");
node_runs($session, 'EXECUTE early', 'a statement planned before LOAD');
is_active($session, 'LOAD');

$node->safe_psql('postgres', 'ALTER DATABASE postgres SET session_preload_libraries = hashrel');
is_active(Hashrel::Session->new($node), 'session_preload_libraries');
$node->safe_psql('postgres', 'ALTER DATABASE postgres RESET ALL');
unlike($node->safe_psql('postgres', "EXPLAIN $JOIN"), $NODE, 'a reset takes it out again');

$node->append_conf('postgresql.conf', "shared_preload_libraries = 'hashrel'");
$node->restart;
is_active(Hashrel::Session->new($node), 'shared_preload_libraries');
is( $node->safe_psql(
		'postgres', "SELECT sum(size) < 20000 FROM pg_shmem_allocations WHERE name LIKE 'hashrel%'"),
	't',
	'it takes only a few kilobytes of fixed shared memory');

$session = Hashrel::Session->new($node);
is($session->attempt('CREATE EXTENSION hashrel'), '', 'CREATE EXTENSION has no warning');
is($session->query('SELECT preloaded, hook_active FROM hashrel_status()'),
	't|t', 'hashrel_status() sees the preload');

$session->quit;
$node->stop;
done_testing();
