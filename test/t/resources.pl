# A node keeps to work_mem as the kernel sees it, and an aggregate writes at most
# twice the temporary files that stock's does.
use strict;
use warnings FATAL => 'all';

use List::Util qw(sum0);
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Nodes;
use Hashrel::Test;

plan skip_all => '/proc is not available' unless -r "/proc/$$/status";

# A process is charged for the shared buffers that it has touched.
my $node = new_server('main', 'shared_buffers = 1MB', 'log_temp_files = 0');
$node->start;
create_node_tables($node, 'plain', rows => { dim => 75000, fact => 75000, large => 0 });
$node->safe_psql(
	'postgres', q{
	CREATE TABLE sale AS
		SELECT id * 7919 % 5003 AS customer, id % 90 AS day, (id / 7.0)::numeric(10,2) AS total
		FROM generate_series(1, 30000) id;
	CREATE TABLE document AS
		SELECT id, repeat(md5(id::text), 1000) AS body FROM generate_series(1, 1000) id;
	CREATE TABLE label AS SELECT id, id / 2 AS half FROM generate_series(1, 12000) id;
	ANALYZE sale, document, label});

my $budget = "SET work_mem = '1MB'; SET hash_mem_multiplier = 1";

# The budget, shared buffers, batches, and the code that the query pages in.
my $allowed_kb = 8 * 1024;

sub peak_kb { return (slurp_file("/proc/$_[0]/status") =~ /^VmHWM:\s*(\d+)/m)[0]; }

# Runs a mode in a new process, since a peak never falls.  In a parallel query
# the leader stands for all participants.
sub measure
{
	my ($mode, @settings) = @_;
	my $session = Hashrel::Session->new($node);
	my $statement = digest_of($mode->{query});
	my $offset = -s $node->logfile;

	$session->query(join '; ', settings_of($mode, 'plain'), @settings, "EXPLAIN $statement");
	my $before = peak_kb($session->pid);
	my @nodes = run_for_nodes($session, $statement);
	my $growth = peak_kb($session->pid) - $before;
	$session->quit;
	my $bytes = sum0(slurp_file($node->logfile, $offset) =~ /temporary file: .* size (\d+)/g);

	note "$mode->{name}: $growth kB of memory, $bytes bytes of files";
	return { ran => ran_in_mode($mode, \@nodes), memory_kb => $growth, file_bytes => $bytes };
}

sub keeps_budget
{
	my ($mode) = @_;
	my $use = measure($mode, $budget);

	ok($use->{ran}, "$mode->{name}: it runs");
	cmp_ok($use->{memory_kb}, '<', $allowed_kb, "$mode->{name}: it keeps its budget");

	# The leader's share of a parallel query is a matter of chance.
	cmp_ok(measure($mode, "SET work_mem = '1GB'")->{memory_kb},
		'>', $allowed_kb, "$mode->{name}: without one it takes more")
	  unless $mode->{parallel};
	return $use;
}

keeps_budget($_) for grep { $_->{shows}{'Disk Usage'} } @MODES;

# The cache never spills, and these results would take 15 MB.
keeps_budget(
	{
		name => 'full cache',
		node => 'SubqueryCache',
		query => 'SELECT id AS k, (SELECT repeat(max(note), 20) FROM few WHERE id < half) AS v
				  FROM label',
		shows => { 'Cache Hits' => 1000 }
	});

my $pivot = join ', ', map { "sum(total) FILTER (WHERE day = $_)" } 0 .. 89;
my %large_states = (
	'a pivot' => "SELECT customer AS k, concat($pivot) AS v FROM sale GROUP BY 1",
	'long strings' => 'SELECT id AS k, length(max(body || id)) AS v FROM document GROUP BY 1');

for my $name (sort keys %large_states)
{
	for my $parallel (0, 1)
	{
		my $mode = {
			name => $name . ($parallel ? ' in parallel' : ''),
			node => 'BatchAggregate',
			query => $large_states{$name},
			parallel => $parallel,
			shows => { 'Group Key' => qr/./, 'Disk Usage' => 1 }
		};
		my $stock = measure($mode, $budget, 'SET hashrel.enabled = off; SET enable_sort = off');

		cmp_ok(keeps_budget($mode)->{file_bytes},
			'<=', 2 * $stock->{file_bytes}, "$mode->{name}: at most twice stock's files");
	}
}

$node->stop;
done_testing();
