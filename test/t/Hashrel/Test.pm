# Servers, tables and checks that all the TAP tests use.
package Hashrel::Test;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

use Hashrel::Session;

our @EXPORT = qw($NODE $JOIN $JOIN_RESULT new_server create_tables
  require_extensions wait_until node_runs stock_result joins_as_stock);

our $NODE = qr/Custom Scan \(BroadcastHashJoin\)/;

our $JOIN = 'SELECT count(*), sum(d.id) FROM fact f JOIN dim d ON d.id = f.dim_id';
our $JOIN_RESULT = '16000|16008000';

# A server that is yet to be started.  Later settings override earlier ones.
sub new_server
{
	my ($name, @settings) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(extra => ['--no-locale']);
	$node->append_conf(
		'postgresql.conf',
		join "\n",
		"session_preload_libraries = 'hashrel'",
		'hashrel.force = on',
		'autovacuum = off',
		'jit = off',
		'log_statement = none',
		'max_parallel_maintenance_workers = 0',
		'max_parallel_workers_per_gather = 0',
		'min_parallel_table_scan_size = 0',
		'parallel_setup_cost = 0',
		'parallel_tuple_cost = 0',
		@settings);
	return $node;
}

# Each side has rows without a match.  "dim" outgrows the smallest work_mem.
sub create_tables
{
	my ($node) = @_;

	$node->safe_psql(
		'postgres', q{
		CREATE TABLE dim AS
			SELECT id, repeat(md5(id::text), 4) AS name
			FROM generate_series(1, 2500) id;
		CREATE TABLE fact AS
			SELECT id, CASE WHEN id <= 16000 THEN id % 2000 + 1 ELSE -id END AS dim_id,
				   repeat(md5(id::text), 4) AS note
			FROM generate_series(1, 20000) id;
		VACUUM ANALYZE dim, fact});
	return;
}

# Skip the whole file unless these are installed.
sub require_extensions
{
	my ($sharedir) = run_command([ 'pg_config', '--sharedir' ]);

	for my $name (@_)
	{
		plan skip_all => "$name is not installed"
		  unless -f "$sharedir/extension/$name.control";
	}
	return;
}

sub wait_until
{
	my ($what, $condition) = @_;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	until ($condition->())
	{
		die "timed out waiting until $what" if time > $deadline;
		usleep(10_000);
	}
	return;
}

# Run a query under EXPLAIN ANALYZE, and return the plan.
sub node_runs
{
	my ($session, $query, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $plan = $session->query("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) $query");

	like($plan, qr/$NODE \(actual .*Builds: [1-9]/s, "$name: the node runs");
	return $plan;
}

sub stock_result
{
	my ($session, $query) = @_;

	return $session->query(
		"BEGIN; SET LOCAL hashrel.enabled = off; $query; COMMIT");
}

# Returns the plan, as node_runs() does.
sub joins_as_stock
{
	my ($session, $query, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	is($session->query($query), stock_result($session, $query),
		"$name: the rows are stock's");
	return node_runs($session, $query, $name);
}

1;
