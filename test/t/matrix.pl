# Every mode of every node gives stock's rows in every place, and is seen to run.
#
# auto_explain sends each plan as a notice, so the plan is that of the very run
# whose rows are compared, even in a cursor.
use strict;
use warnings FATAL => 'all';

use JSON::PP;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Driver;
use Hashrel::Nodes;
use Hashrel::Test;

my $primary = new_server(
	'primary',
	"session_preload_libraries = 'hashrel, auto_explain'",
	'auto_explain.log_analyze = on',
	'auto_explain.log_format = json',
	'auto_explain.log_level = notice',
	'auto_explain.log_timing = off',
	'max_wal_senders = 4',
	'wal_level = replica');
$primary->start;
$primary->safe_psql(
	'postgres', q{
	CREATE ROLE reader;
	CREATE TABLE locked AS SELECT id, 0 AS version FROM generate_series(1, 2) id;
	ANALYZE locked;

	CREATE FUNCTION dawdle() RETURNS bool STABLE PARALLEL SAFE COST 1 LANGUAGE plpgsql AS $$
	BEGIN
		IF current_setting('max_parallel_workers_per_gather') <> '0'
			AND (pg_backend_pid() = current_setting('test.leader')::int)
				= (current_setting('test.slow') = 'leader')
		THEN PERFORM pg_sleep(0.02); END IF;
		RETURN true;
	END $$});

create_node_tables($primary, 'plain');
create_node_tables($primary, 'guarded');
$primary->safe_psql(
	'postgres', join ';',
	map { ("ALTER TABLE guarded.$_ ENABLE ROW LEVEL SECURITY",
		   "CREATE POLICY visible ON guarded.$_ USING (day <> 3)") } @TABLES);
create_node_tables($primary, 'partitioned',
	partitions => [ 'FROM (0) TO (1)', 'FROM (1) TO (15)', 'FROM (15) TO (30)' ]);
create_views($primary, 'pruned', 'partitioned',
	sub { "day >= current_setting('test.first_day')::int" });
create_views($primary, 'slow', 'plain',
	sub { $_[0] eq 'few' ? 'true' : "id % ($_[1] / 10) <> 50 OR dawdle()" });
create_views(
	$primary, 'changing', 'plain',
	sub {
		$_[0] eq 'few'
		  ? "set_config('test.last_id', (id * 10)::text, true) <> ''"
		  : "id <= current_setting('test.last_id')::int";
	});

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

my ($client, $writer, $on_standby) = map { Hashrel::Driver->new($_) } $primary, $primary, $standby;

sub in_scalar_subquery { return 'SELECT (' . digest_of($_[0]) . ')'; }

# The rows change between the cursor's snapshot and its locking them.
sub fetch_after_update
{
	my ($driver, $query) = @_;

	$writer->query('UPDATE locked SET version = 0');
	my @rows = $driver->attempt("DECLARE c CURSOR FOR $query FOR UPDATE OF locked");
	$writer->query('UPDATE locked SET version = 1');
	return @rows, $driver->attempt('FETCH ALL c');
}

# A place has, all optional:
#   schema, settings, driver  where and how the statement runs
#   statement  makes it from a mode's query; by default a digest of the rows
#   run        runs it, and returns the rows
#   rows       a pattern for stock's rows, or
#   plan       a test of our plan's nodes, to prove that the place is what it says
#   workers    0 if a parallel plan gets none, 'unplanned' if there is no such plan
#   only       a test for the modes whose result is defined there
my @places = (
	{ name => 'a scalar subquery', statement => \&in_scalar_subquery },
	{
		name => 'a CTE',
		statement => sub { "WITH kept AS MATERIALIZED ($_[0]) " . digest_of('TABLE kept') }
	},
	{
		# Only workers could keep an earlier bound.
		name => 'a growing LIMIT',
		settings => 'SET parallel_leader_participation = off',
		statement => sub {
			"SELECT * FROM (VALUES (2), (20), (200)) wanted (n),
			 LATERAL ($_[0] ORDER BY 2 DESC, 1 LIMIT n) top";
		}
	},
	{
		# Without an order, only the number of rows is defined.
		name => 'a LIMIT',
		statement => sub { "SELECT count(*), count(k) + count(v) > 0 FROM ($_[0] LIMIT 70) q" },
		rows => qr/^70\|/
	},
	{
		name => 'a cursor',
		workers => 'unplanned',
		statement => sub { $_[0] },
		run => sub {
			my ($driver, $query) = @_;

			map { $driver->attempt($_) } "DECLARE c CURSOR FOR $query",
			  'FETCH 1 c', 'FETCH 40 c', 'FETCH ALL c';
		}
	},
	{
		name => 'a portal',
		workers => 0,
		statement => sub { $_[0] },
		run => sub {
			my ($driver, $query) = @_;

			$driver->open_portal('p', $query), map { $driver->fetch('p', $_) } 1, 40, 0;
		}
	},
	{
		name => 'a rechecked subquery',
		workers => 'unplanned',
		statement => sub {
			'SELECT version, (' . digest_of("$_[0] OFFSET version - version")
			  . ' WHERE hashtext(k::text) & 1 = version) FROM locked WHERE id = 1';
		},
		run => \&fetch_after_update,
		rows => qr/^1\|\d/
	},
	{
		name => 'a rechecked join',
		workers => 'unplanned',
		statement => sub {
			"SELECT version, q.* FROM locked JOIN ($_[0]) q ON hashtext(concat(k, v)) & 15 = locked.id";
		},
		run => \&fetch_after_update,
		rows => qr/^1\|/
	},
	{
		name => 'a policy',
		schema => 'guarded',
		settings => 'SET ROLE reader',
		plan => sub { ($_->{Filter} // '') =~ /day <> 3/ }
	},
	{ name => 'SERIALIZABLE', settings => 'SET default_transaction_isolation = serializable' },
	{
		name => 'pruned partitions',
		schema => 'pruned',
		settings => 'SET test.first_day = 1',
		plan => sub { $_->{'Subplans Removed'} }
	},
	map({ {
		name => "a slow $_",
		schema => 'slow',
		settings => "SET test.slow = $_; SELECT set_config('test.leader', pg_backend_pid()::text, false)",
		statement => \&in_scalar_subquery
	} } qw(leader worker)),
	{
		# Only a subquery is sure to run after its outer row has made the setting.
		name => 'a changing setting',
		schema => 'changing',
		settings => 'SET test.last_id = 1000',
		only => sub { $_[0]{node} !~ /Join|Aggregate/ && !$_[0]{parallel} }
	},
	{
		name => 'auto_explain with VERBOSE',
		settings => join('; ', map { "SET auto_explain.log_$_ = on" } qw(verbose buffers timing)),
		plan => sub { $_->{Output} }
	},
	{ name => 'a standby', driver => $on_standby });

# Returns the sorted rows as text, and the plans that auto_explain sent.
sub run_cell
{
	my ($mode, $place, $settings) = @_;
	my $driver = $place->{driver} // $client;
	my $statement = ($place->{statement} // \&digest_of)->($mode->{query});

	$driver->query(join '; ', 'RESET ROLE; RESET ALL',
		settings_of($mode, $place->{schema} // 'plain'), $settings, $place->{settings} // ());
	$driver->notices;
	$driver->query('BEGIN');
	my @rows = ($place->{run} // \&Hashrel::Driver::attempt)->($driver, $statement);
	push @rows, $driver->attempt('COMMIT');
	return join("\n", sort @rows), map { /plan:\n(.*)/s } $driver->notices;
}

for my $place (@places)
{
	for my $mode (grep { !$place->{only} || $place->{only}->($_) } @MODES)
	{
		my $name = "$mode->{name} in $place->{name}";

		next if $mode->{undefined}{ $place->{name} };

		my ($stock) = run_cell($mode, $place,
			'SET hashrel.enabled = off; SET max_parallel_workers_per_gather = 0');
		my ($rows, @plans) = run_cell($mode, $place, 'SET auto_explain.log_min_duration = 0');
		my @nodes = map { plan_nodes(decode_json($_)->{Plan}) } @plans;

		die "$name: stock gives \"$stock\""
		  if $stock =~ /ERROR|^NULL$/ || $stock !~ ($place->{rows} // qr/./);
		ok($rows eq $stock, "$name: the rows are stock's")
		  or diag map { substr($_, 0, 200) . "\n" } "got: $rows", "stock: $stock";
		ok(scalar(grep { $place->{plan}->() } @nodes), "$name: the plan shows the place")
		  if $place->{plan};

		my $no_plan = $mode->{parallel} && ($place->{workers} // '') eq 'unplanned';
		my $reason = $no_plan ? 'PostgreSQL plans no workers' : $mode->{declines}{ $place->{name} };
		my $ran = ran_in_mode($mode, \@nodes, $reason ? 0 : $place->{workers});

		ok($reason ? @nodes && !$ran : $ran,
			$reason ? "$name: declined, as $reason" : "$name: it ran")
		  or note @plans;
	}
}

$_->quit for $client, $writer, $on_standby;
$_->stop for $standby, $primary;
unlike(slurp_file($_->logfile), qr/WARNING|PANIC|TRAP|by signal/, $_->name . ': the log is clean')
  for $primary, $standby;
done_testing();
