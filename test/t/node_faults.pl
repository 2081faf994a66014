# Every mode of every node is cancelled, loses a worker and meets a full disk.
# It must say so, and leave nothing behind.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Nodes;
use Hashrel::Test;

my $server = Hashrel::Faults->new(settings => ['shared_buffers = 16MB']);
my ($victim, $monitor) = ($server->victim, $server->monitor);

$server->create_gated_tables;

sub runs
{
	my ($mode, $statement, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	ok(ran_in_mode($mode, [ run_for_nodes($victim, $statement) ]), "$name: it runs");
	return;
}

sub cancel
{
	my ($name) = @_;

	$monitor->query('SELECT pg_cancel_backend(' . $victim->pid . ')');
	like($victim->finish, qr/ERROR:  canceling statement due to user request/, "$name: cancelled");
	$server->recovers($name);
	return;
}

sub cancel_in_output
{
	my ($mode) = @_;
	my $name = "$mode->{name}, in its output";
	my $statement = qq{
		SELECT count(v) FROM (SELECT v, row_number() OVER () AS n FROM ($mode->{query} OFFSET 0) q) q
		WHERE n <> 70 OR gate(n::int)};

	$server->configure(settings_of($mode, 'plain'));
	runs($mode, $statement, $name);
	$server->close_gates;
	$victim->start($statement);
	ok($server->await('leader', 'advisory'), "$name: reached");
	cancel($name);
	return;
}

sub stop_in_input
{
	my ($mode) = @_;
	my $name = "$mode->{name}, in its input";

	$server->configure(settings_of($mode, 'gated'));
	runs($mode, digest_of($mode->{query}), $name);
	ok($server->hold_in_input($mode), "$name: reached");
	cancel($name);
	return unless $mode->{parallel};

	$name = "$mode->{name}, without its worker";
	$server->configure(settings_of($mode, 'gated'), 'SET max_parallel_workers = 1');
	ok($server->hold_in_input($mode), "$name: reached");
	$monitor->query('SELECT pg_terminate_backend(' . $server->waiter('worker', 'advisory') . ')');
	like(
		$victim->finish,
		qr/ERROR:  terminating .* due to administrator command.*parallel worker/s,
		"$name: the client is told");
	$server->recovers($name);
	return;
}

sub fill_disk
{
	my ($mode) = @_;
	my $name = "$mode->{name}, on a full disk";
	my $statement = digest_of($mode->{query});

	$server->configure(settings_of($mode, 'plain'));
	if ($mode->{shows}{'Disk Usage'})
	{
		$victim->query("SET temp_file_limit = '16kB'");
		like(
			$victim->attempt($statement),
			qr/ERROR:  temporary file size exceeds "?temp_file_limit/,
			"$name: the limit is enforced");
		$server->recovers($name);
		return;
	}

	my $stock = stock_result($victim, $statement);
	is($victim->attempt("SET temp_file_limit = 0; $statement"), $stock, "$name: it needs no file");
	return;
}

for my $mode (@MODES)
{
	cancel_in_output($mode);

	# A gate is a condition that could fail, like that of a slow leader.
	stop_in_input($mode) if !$mode->{declines}{'a slow leader'};
	fill_disk($mode);
}

$server->stop;
done_testing();
