# hashrel_compare() runs every side under one snapshot, and holds no result.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);
$node->safe_psql('postgres', 'CREATE EXTENSION hashrel');

# The first run waits for a lock, while rows are deleted and committed.
my $session = Hashrel::Session->new($node);
my $writer = Hashrel::Session->new($node);
$writer->query('SELECT pg_advisory_lock(1)');
$session->start(
	q{SELECT node_ran, same_rows, row_count FROM hashrel_compare(
		'SELECT f.id, (SELECT pg_advisory_xact_lock(1))
		 FROM fact f JOIN dim d ON d.id = f.dim_id')});
wait_until('the comparison waits',
	sub { $writer->query('SELECT count(*) FROM pg_locks WHERE NOT granted') });
$writer->query('DELETE FROM fact WHERE id > 100; SELECT pg_advisory_unlock(1)');
is($session->finish, 't|t|16000', 'no run sees what was committed meanwhile');

sub peak_kb
{
	return slurp_file('/proc/' . $session->pid . '/status') =~ /^VmHWM:\s*(\d+)/m ? $1 : die;
}

SKIP:
{
	skip 'there is no /proc', 4 unless -r '/proc/self/status';

	for my $case (
		[ 'a result of 250 MB', q{'SELECT repeat(name, 800) FROM dim', 1}, 2500 ],
		[ '10,000 runs', q{'SELECT 1', 5000}, 1 ])
	{
		my ($name, $arguments, $rows) = @$case;
		my $before = peak_kb();

		is($session->query("SELECT row_count FROM hashrel_compare($arguments)"),
			$rows, "$name: the rows are counted");
		cmp_ok(peak_kb() - $before, '<', 10_000, "$name: memory does not grow");
	}
}

$writer->quit;
$session->quit;
$node->stop;
done_testing();
