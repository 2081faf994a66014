# A worker may arrive in any phase of a join, or after it, or never.
#
# No worker can start while the postmaster is suspended.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

my $server = Hashrel::Faults->new;
my $victim = $server->victim;

# A full join loses or repeats rows if the participants disagree on who is last.
sub full_join
{
	my %gate = (build => 'true', stream => 'true', output => 'true', @_);

	return qq{
		SELECT count(*), count(f.id), count(d.id),
			   sum(hashtext(concat(f.note, d.name))) FILTER (WHERE $gate{output})
		FROM (SELECT * FROM fact WHERE $gate{stream}) f
		FULL JOIN (SELECT * FROM dim WHERE $gate{build}) d ON d.id = f.dim_id};
}

my $expected = stock_result($victim, full_join());

# The leader alone gets as far as $leader_event, and then the worker starts.
sub run_with_late_worker
{
	my ($name, $query, $leader_event, $worker_finds_work) = @_;

	$server->plans_only_node($query, $name);
	$server->close_gates;
	$server->suspend($server->postmaster_pid);
	$victim->start($query);
	ok($server->await('leader', $leader_event), "$name: the leader got there alone");
	$server->resume;
	ok($server->await('worker', 'advisory'), "$name: the worker joins in")
	  if $worker_finds_work;
	$server->open_gates;
	is($victim->finish, $expected, "$name: the rows are stock's");
	$server->recovers($name);
	return;
}

for my $case ([ 'in memory' => $PARALLEL ], [ spilled => "$PARALLEL; $SPILL" ])
{
	my ($kind, $settings) = @$case;

	for my $place (qw(build stream output))
	{
		$server->configure($settings);
		run_with_late_worker("$kind, arriving during the $place",
			full_join($place => $place eq 'output' ? 'gate(f.id)' : 'gate(id)'),
			'advisory', 1);
	}

	$server->configure($settings);
	run_with_late_worker("$kind, arriving afterwards", full_join(), 'ExecuteGather', 0);

	$server->configure($settings, 'SET max_parallel_workers = 0');
	like(
		joins_as_stock($victim, full_join(), "$kind, no worker"),
		qr/Workers Launched: 0.*Parallel $NODE/s,
		"$kind, no worker: the plan was parallel");
	$server->recovers("$kind, no worker");
}

$server->stop;
done_testing();
