# A table's pg_stat counters advance as they do under a stock hash join.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);
$node->safe_psql(
	'postgres', q{
	CREATE TABLE parts (LIKE fact) PARTITION BY HASH (id);
	CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE part1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	INSERT INTO parts SELECT * FROM fact;
	ANALYZE parts;
	DELETE FROM fact WHERE id % 7 = 0 OR id BETWEEN 1000 AND 2000});

my $session = Hashrel::Session->new($node);
$session->query('SET enable_mergejoin = off; SET enable_nestloop = off');

# Workers report their counts as they exit, which the leader waits for.
sub counters_after
{
	my ($query, $enabled) = @_;

	$session->query(
		qq{SELECT pg_stat_force_next_flush(); SELECT pg_stat_reset();
		   SET hashrel.enabled = $enabled; $query; SELECT pg_stat_force_next_flush()});
	return $session->query(
		q{SELECT relname, seq_scan, seq_tup_read FROM pg_stat_user_tables
		  WHERE seq_scan > 0 ORDER BY relname});
}

my %queries = (
	'inner join' => $JOIN,
	'runtime filter' => "$JOIN WHERE d.id < 10",
	'scan condition' => "$JOIN WHERE f.id > 5000 AND f.note LIKE '%a%'",
	'anti join' =>
	  'SELECT count(*) FROM fact f WHERE NOT EXISTS (SELECT FROM dim d WHERE d.id = f.dim_id)',
	'partitions' => $JOIN =~ s/fact/parts/r);

for my $name (sort keys %queries)
{
	my $stock = counters_after($queries{$name}, 'off');

	like($stock, qr/^dim\|1\|2500$/m, "$name: stock counts its scans");
	is(counters_after($queries{$name}, 'on'), $stock, "$name: the counters are stock's");
	node_runs($session, $queries{$name}, $name);
}

# How many scans a parallel plan counts depends on who gets to start one.
$session->query('SET max_parallel_workers_per_gather = 1');
my @rows_read = map { counters_after($JOIN, $_) =~ /^fact\|\d+\|(\d+)$/m } qw(off on);
my $live_rows = $session->query('SELECT count(*) FROM fact');
is_deeply(\@rows_read, [ $live_rows, $live_rows ], 'parallel: each live row counts once');
like(node_runs($session, $JOIN, 'parallel'), qr/Parallel $NODE/, 'parallel: so is the plan');

$session->quit;
$node->stop;
done_testing();
