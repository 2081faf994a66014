# An error in a key expression ends the query cleanly, whichever side it is on.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

my $server = Hashrel::Faults->new;
my $victim = $server->victim;

# Each fails on its table's last row, when memory and files are in use.
my %conditions = (
	build => 'f.dim_id = d.id + 0 / (d.id - 2500)',
	stream => 'f.dim_id + 0 / (f.id - 20000) = d.id');
my %modes = (
	'serial' => $SERIAL,
	'parallel' => $PARALLEL,
	'in a worker' => $WORKER_ONLY);

for my $side (sort keys %conditions)
{
	my $query = "SELECT max(f.note || d.name) FROM fact f FULL JOIN dim d ON $conditions{$side}";

	for my $mode (sort keys %modes)
	{
		for my $spills (0, 1)
		{
			my $name = "$side key, $mode" . ($spills ? ', spilled' : '');

			$server->configure($modes{$mode}, $spills ? $SPILL : ());
			my $plan = node_runs($victim, $query =~ s/- 2/+ 2/r, "$name, without the fault");
			like($plan, qr/Build Side: d\b/, "$name: dim is built");
			is(0 + ($plan =~ /Disk Usage/), $spills, "$name: disk is used only if meant to be");

			$server->plans_only_node($query, $name);
			like($victim->attempt($query), qr/ERROR:  division by zero/, "$name: the error is shown");
			$server->recovers($name);
		}
	}
}

# A subtransaction must clean up too, while the outer transaction carries on.
$server->configure($PARALLEL, $SPILL);
my $failing = "SELECT max(f.note || d.name) FROM fact f FULL JOIN dim d ON $conditions{stream}";
like($victim->attempt("BEGIN; SAVEPOINT s; EXPLAIN ANALYZE $failing; ROLLBACK TO s"),
	qr/ERROR:  division by zero/, 'under a savepoint: the error is shown');
$server->recovers('under a savepoint');
is($victim->attempt('COMMIT'), '', 'the commit finds nothing left open');

$server->stop;
done_testing();
