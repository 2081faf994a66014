# auto_explain and pg_stat_statements report on queries that use the node.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('pg_stat_statements');

my $node = new_server(
	'main',
	"shared_preload_libraries = 'pg_stat_statements, hashrel, auto_explain'",
	"session_preload_libraries = ''",
	'pg_stat_statements.track_planning = on',
	'auto_explain.log_analyze = on',
	'auto_explain.log_buffers = on',
	'auto_explain.log_level = notice',
	'auto_explain.log_verbose = on');
$node->start;
create_tables($node);

my $session = Hashrel::Session->new($node);
my $not_in = 'SELECT count(*) FROM fact WHERE dim_id NOT IN (SELECT id FROM dim)';
$session->query('CREATE EXTENSION pg_stat_statements');

sub logged_plan
{
	return $session->query("SET auto_explain.log_min_duration = 0; $_[0]; RESET ALL");
}

like(
	logged_plan($JOIN),
	qr/$NODE.*actual time=\S+ rows=16000\b.*Build Rows: 2500\b/s,
	'auto_explain shows the node and its counts');
like(
	logged_plan("SET max_parallel_workers_per_gather = 2;
				 SET parallel_leader_participation = off; $JOIN"),
	qr/Parallel $NODE.*Build Rows: 2500\b/s,
	"it includes a worker's counts");
like(logged_plan($not_in), qr/Join Type: Null-Aware Anti/, 'it shows a rewritten NOT IN');
like(
	logged_plan("SET auto_explain.log_nested_statements = on;
				 DO 'BEGIN PERFORM FROM ($JOIN) totals; END'"),
	$NODE,
	'it shows a nested statement');

my ($json) = logged_plan("SET auto_explain.log_format = json; $JOIN") =~ /^(\{.*^\})/ms;
is( $session->query(
		qq{SELECT jsonb_path_query(\$json\$$json\$json\$,
			'strict \$.** ? (\@."Custom Plan Provider" == "BroadcastHashJoin")."Build Rows"')}),
	2500,
	'its JSON parses');

sub statement_counts
{
	my ($columns) = @_;

	return $session->query(
		"SELECT $columns FROM pg_stat_statements WHERE query LIKE 'SELECT count(*)%'");
}

for my $case ([ join => $JOIN ], [ 'NOT IN' => $not_in ])
{
	my ($name, $query) = @$case;

	$session->query("SELECT pg_stat_statements_reset(); $query");
	stock_result($session, $query);
	is(statement_counts('plans, calls, rows'), '2|2|2',
		"$name: pg_stat_statements has one entry, with hashrel or without");
	node_runs($session, $query, $name);
}

my $wide_join = 'SELECT count(*), max(d.name) FROM fact f JOIN dim d ON d.name = f.note';
$session->query("SELECT pg_stat_statements_reset(); SET work_mem = '64kB'; $wide_join");
is(statement_counts('temp_blks_written > 0, temp_blks_read > 0'), 't|t',
	'it counts the blocks of a spill');
node_runs($session, $wide_join, 'spill');

$session->quit;
$node->stop;
done_testing();
