# A participant that is terminated leaves nobody waiting and nothing behind.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

my $server = Hashrel::Faults->new;
my $monitor = $server->monitor;

sub terminate
{
	my ($role, $name) = @_;
	my $leader = $server->victim->pid;
	my $column = $role eq 'leader' ? 'pid' : 'leader_pid';

	$monitor->query(
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE $column = $leader");
	$server->resume;
	like(
		$server->victim->finish,
		$role eq 'leader'
		? qr/FATAL:  terminating connection due to administrator command/
		: qr/ERROR:  terminating .* due to administrator command.*parallel worker/s,
		"$name: the client is told");
	$server->reconnect if $role eq 'leader';
	$server->recovers($name);
	return;
}

for my $wait (@BARRIER_WAITS)
{
	for my $role (qw(leader worker))
	{
		my $name = "$role terminated with $wait->{role} waiting for $wait->{event}";

		$server->configure($wait->{settings});
		$server->plans_only_node($wait->{query}, $name);
		ok($server->start_until_barrier($wait), "$name: reached");
		terminate($role, $name);
	}
}

# Both are emitting rows, and the last to finish would owe the unmatched ones.
my $full_join = q{
	SELECT max(f.note || d.name) FILTER (WHERE gate(f.id))
	FROM fact f FULL JOIN dim d ON d.id = f.dim_id};

for my $case ([ 'in memory', pins => $PARALLEL ], [ spilled => files => "$PARALLEL; $SPILL" ])
{
	my ($kind, $resource, $settings) = @$case;

	for my $role (qw(leader worker))
	{
		my $name = "$role terminated while probing, $kind";

		$server->configure($settings);
		$server->plans_only_node($full_join, $name);
		$server->close_gates;
		$server->victim->start($full_join);
		ok($server->await('leader', 'advisory') && $server->await('worker', 'advisory'),
			"$name: reached");

		# This shows that the check for leaks can see what it looks for.
		cmp_ok($server->leftovers->{$_}, '>', 0, "$name: the join holds $_")
		  for 'segments', $resource;
		terminate($role, $name);
	}
}

$server->stop;
done_testing();
