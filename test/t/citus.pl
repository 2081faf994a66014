# Under Citus each worker node joins its shards to reference tables with the node.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('citus');

sub new_citus_server
{
	my ($name) = @_;
	my $node = new_server(
		$name,
		"shared_preload_libraries = 'citus, hashrel, auto_explain'",
		"session_preload_libraries = ''",
		'hashrel.force = off',
		'max_connections = 40',
		'citus.enable_statistics_collection = off',
		'auto_explain.log_analyze = on');

	$node->append_conf('postgresql.conf', "citus.local_hostname = '" . $node->host . "'");
	$node->start;
	$node->safe_psql('postgres', 'CREATE EXTENSION citus');
	return $node;
}

my ($coordinator, @workers) = map { new_citus_server($_) } qw(coordinator worker1 worker2);
my $session = Hashrel::Session->new($coordinator);

$session->query(sprintf "SELECT citus_set_coordinator_host('%s', %d)",
	$coordinator->host, $coordinator->port);
$session->query(sprintf "SELECT citus_add_node('%s', %d)", $_->host, $_->port) for @workers;

create_tables($coordinator);
$session->query('CREATE TABLE bucket AS SELECT generate_series(0, 49) AS id');

my %queries = (
	'star join' => q{
		SELECT count(*), sum(hashtext(f.note || d.name)), sum(b.id)
		FROM fact f JOIN dim d ON d.id = f.dim_id JOIN bucket b ON b.id = f.id % 100},
	'left join' => 'SELECT count(*), count(d.id) FROM fact f LEFT JOIN dim d ON d.id = f.dim_id',
	'anti join' =>
	  'SELECT count(*) FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.id = f.dim_id)');
my %expected = map { $_ => stock_result($session, $queries{$_}) } keys %queries;

$session->query(
	q{
	SELECT create_distributed_table('fact', 'id', shard_count => 2);
	SELECT create_reference_table('dim'), create_reference_table('bucket');
	ANALYZE fact, dim, bucket});
$session->quit;
$_->safe_psql('postgres',
	'SET citus.enable_ddl_propagation = off; ALTER ROLE ALL SET auto_explain.log_min_duration = 0')
  for @workers;

for my $name (sort keys %queries)
{
	my %offsets = map { $_->name => -s $_->logfile } @workers;

	is($coordinator->safe_psql('postgres', $queries{$name}),
		$expected{$name}, "$name: the rows are right");
	like(
		slurp_file($_->logfile, $offsets{ $_->name }),
		qr/$NODE[^\n]*actual time=\S+ rows=[1-9].*Seq Scan on fact_\d+/s,
		"$name: " . $_->name . ' runs the node')
	  for @workers;
}

$_->stop for $coordinator, @workers;

# Citus would displace our join hook, but it sees our planner hook and objects.
$coordinator->append_conf('postgresql.conf', "shared_preload_libraries = 'hashrel, citus'");
ok(!$coordinator->start(fail_ok => 1), 'with hashrel listed first the server does not start');
like(
	slurp_file($coordinator->logfile),
	qr/Citus has to be loaded first.*Place citus at the beginning/s,
	'the log says which order is needed');

done_testing();
