# Cancel and statement_timeout stop a join in every phase.
#
# Left alone, each of these queries would run for many minutes or wait for ever.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

my $server = Hashrel::Faults->new(
	schema => q{
	CREATE TABLE hot AS SELECT id, 1 AS key FROM generate_series(1, 100000) id;
	ANALYZE hot;

	-- This shows in pg_locks.  Unlike PL/pgSQL, it checks for no interrupts.
	CREATE FUNCTION announce(int8) RETURNS bool STABLE STRICT PARALLEL SAFE
		LANGUAGE internal AS 'pg_try_advisory_xact_lock_shared_int8';

	-- The planner expects a thousand rows, and so builds this side.
	CREATE FUNCTION series(int8, int8) RETURNS SETOF int8 STABLE STRICT PARALLEL SAFE
		LANGUAGE internal AS 'generate_series_int8';

	-- Without a FROM clause, older servers would not let a worker run this.
	CREATE VIEW endless AS
		SELECT series(1, 1e15::int8) AS id, key FROM (VALUES (1), (2)) keys (key)});
my ($victim, $monitor) = ($server->victim, $server->monitor);

# Of ten billion pairs, the residual condition passes none.
my $rejected_pairs = q{
	SELECT count(*) FROM hot a JOIN hot b ON a.key = b.key AND NOT announce(a.key * b.key)};

sub has_announced
{
	return $monitor->query("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'");
}

my @phases = (
	{
		# NULL keys are dropped, so this takes neither memory nor disk.
		name => 'collecting',
		query => q{SELECT count(*) FROM fact f JOIN endless e
				   ON f.id = CASE WHEN NOT announce(e.key) THEN e.id END},
		plan => qr/Seq Scan on fact.*ProjectSet/s,
		reached => \&has_announced
	},
	{
		name => 'probing without a match',
		query => q{SELECT count(*) FROM hot a JOIN hot b ON a.key = b.key JOIN dim d
				   ON d.id = CASE WHEN announce(a.key * b.key) THEN -a.id END},
		plan => qr/Build Side: d/,
		reached => \&has_announced
	},
	{
		name => 'one huge key',
		query => $rejected_pairs,
		plan => qr/Join Filter/,
		reached => \&has_announced
	},
	{
		name => 'writing partitions',
		settings => $SPILL,
		query => q{SELECT count(*) FROM fact f JOIN endless e
				   ON f.id = CASE e.id % 16 WHEN 0 THEN e.id END},
		plan => qr/Seq Scan on fact.*ProjectSet/s,
		reached => sub { $server->count_temporary_files }
	},
	{
		name => 'one huge key in pieces',
		settings => $SPILL,
		query => $rejected_pairs,
		plan => qr/Join Filter/,
		reached => sub { has_announced() && $server->count_temporary_files }
	});

# $start returns whether the query got to its phase before it ended.
sub interrupt_both_ways
{
	my ($name, $settings, $start) = @_;

	$server->configure(@$settings);
	ok($start->(), "$name: reached");
	$monitor->query('SELECT pg_cancel_backend(' . $victim->pid . ')');
	$server->resume;
	like($victim->finish, qr/ERROR:  canceling statement due to user request/,
		"$name: cancelled");
	$server->recovers("$name, cancelled");

	# On a busy machine the timeout may strike before the phase.
	for (my ($ms, $reached) = (150, 0); !$reached; $ms *= 2)
	{
		die "$name was never reached" if $ms > 60_000;
		$server->open_gates;
		$server->configure(@$settings, "SET statement_timeout = $ms");
		$reached = $start->();
		wait_until('the timeout strikes', sub { $server->has_stopped });
		$server->resume;
		$victim->finish;
	}
	like($victim->output, qr/ERROR:  canceling statement due to statement timeout/,
		"$name: timed out");
	$server->recovers("$name, timed out");
	return;
}

for my $phase (@phases)
{
	for my $mode ([ serial => $SERIAL ], [ parallel => $PARALLEL ])
	{
		my $name = "$phase->{name}, $mode->[0]";
		my @settings = ($mode->[1], 'SET join_collapse_limit = 1', $phase->{settings} // ());

		$server->configure(@settings);
		like($server->plans_only_node($phase->{query}, $name),
			$phase->{plan}, "$name: the plan has that phase");
		interrupt_both_ways(
			$name,
			\@settings,
			sub {
				$victim->start($phase->{query});
				return $server->runs_until($name, $phase->{reached});
			});
	}
}

for my $wait (@BARRIER_WAITS)
{
	my $name = "$wait->{role} waiting for $wait->{event}";

	$server->configure($wait->{settings});
	$server->plans_only_node($wait->{query}, $name);
	interrupt_both_ways($name, [ $wait->{settings} ],
		sub { $server->start_until_barrier($wait) });
}

$server->stop;
done_testing();
