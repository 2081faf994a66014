# A trial on live traffic: hashrel.trial_share, pg_stat_hashrel_statements, and the
# manual's queries on them.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('pg_stat_statements');

my $node = new_server('main', "shared_preload_libraries = 'pg_stat_statements'",
	'pg_stat_statements.track = all');
$node->start;
create_tables($node);

my $session = Hashrel::Session->new($node);
$session->query(
	qq{
	CREATE EXTENSION pg_stat_statements; CREATE EXTENSION hashrel; CREATE ROLE visitor;
	CREATE MATERIALIZED VIEW stored AS $JOIN;
	CREATE FUNCTION counted() RETURNS int8 LANGUAGE plpgsql AS
		'BEGIN RETURN (SELECT count(*) FROM dim a JOIN dim b USING (id)); END'});

sub reset_all
{
	$session->query(
		'SELECT hashrel_stat_statements_reset(), pg_stat_statements_reset(), hashrel_stat_reset()');
	return;
}

sub tracked
{
	my ($columns, $pattern) = @_;

	return $session->query(
		"SELECT $columns FROM pg_stat_hashrel_statements
		 JOIN pg_stat_statements USING (userid, dbid, toplevel, queryid) WHERE query ~ '$pattern'");
}

$session->query($JOIN);
is($session->query('SELECT count(*) FROM pg_stat_hashrel_statements'), 0, 'by default nothing is tracked');

$session->query('SET hashrel.track = on; SET hashrel.trial_share = 0.5');
reset_all();
my %results;
$results{ $session->query($JOIN) }++ for 1 .. 100;
is_deeply([ keys %results ], [$JOIN_RESULT], 'both sides give the same rows');
my $joins = $session->query('SELECT joins FROM pg_stat_hashrel');
ok($joins > 15 && $joins < 85, "about half the plannings use hashrel: $joins");
is( tracked('calls_with, calls_without, calls, nodes, speedup = mean_ms_without / mean_ms_with', 'FROM fact'),
	join('|', $joins, 100 - $joins, 100, '{BroadcastHashJoin,BatchAggregate}', 't'),
	'the view counts each call on its side, and joins to pg_stat_statements');
like($session->query('SELECT advice FROM hashrel_status()'), qr/50% of plannings.*are tracked/,
	'the status tells of the trial');

$session->query('SET hashrel.trial_share = 0');
is($session->query("SELECT node_ran FROM hashrel_compare('$JOIN', 1)"), 't', 'a comparison is not held back');
is($session->query("SELECT bool_and(taken) FROM hashrel_explain('$JOIN')"), 't', 'nor is an explanation');

reset_all();
$session->query("SELECT counted(); PREPARE prepared AS $JOIN");
is(tracked('count(*)', 'FROM dim a'), 0, 'statements in functions are tracked only on request');
$session->query('SET hashrel.track = "all"');
for my $share (0, 0, 1)
{
	$session->query(
		"SET hashrel.trial_share = $share; EXECUTE prepared; REFRESH MATERIALIZED VIEW stored; SELECT counted()");
}
is(tracked('calls_with, calls_without, enough_calls', 'FROM fact') =~ s/\n.*//sr, '1|2|f',
	'a cached plan keeps its side until the share changes');
is(tracked('calls_with, calls_without', '^REFRESH') =~ s/\n.*//sr, '1|2', 'a command has its own id');
is(tracked('toplevel, calls_with, calls_without', 'FROM dim a'), 'f|1|2', 'so has a statement in a function');

reset_all();
$session->query(
	qq{PREPARE addition (int) AS INSERT INTO dim SELECT \$1 WHERE false; EXECUTE addition(1); EXECUTE addition(2);
	DO 'BEGIN CREATE TABLE nested AS $JOIN; END';
	ALTER MATERIALIZED VIEW stored OWNER TO visitor; GRANT SELECT ON fact, dim TO visitor;
	SET track_activities = off; REFRESH MATERIALIZED VIEW stored});
is(tracked('toplevel, calls_with', 'INSERT INTO dim'), 't|2', 'an EXECUTE counts as its statement');
is(tracked('toplevel, calls_with', '^CREATE TABLE nested'), 'f|1', 'a command in a function is not at the top');
is(tracked('calls_with', '^REFRESH'), 1, 'a refresh counts for its caller');

# This statement sleeps only where hashrel plans it.
$session->query(
	q{CREATE FUNCTION slower() RETURNS void LANGUAGE sql
	  AS $$SELECT pg_sleep(0.03 * current_setting('hashrel.trial_share')::float8)$$});
reset_all();
$session->query("SET hashrel.trial_share = $_; SELECT slower()") for (0, 1) x 20;
is(tracked('enough_calls, speedup < 0.9', '^SELECT slower'), 't|t', 'a clear difference has enough calls');

my %manual = map { /(seconds_saved|AS slower|mean_ms, query)/ ? ("$1", s/;.*//sr) : () }
  slurp_file('docs/operations.md') =~ /```sql\n(.*?)```/gs;
like($session->query($manual{seconds_saved}), qr/^-\d/, "the manual's query finds the time lost");
my $ids = $session->query($manual{'AS slower'});
like($ids, qr/\Q${\ tracked('queryid', '^SELECT slower')}/, 'and the statement to exclude');
$session->query("SET hashrel.excluded_query_ids = '$ids'; /* a tool's comment */ $JOIN");
like($session->query($manual{'mean_ms, query'}), qr/FROM fact/, 'and a statement behind a comment');

$session->query('SET ROLE visitor; SELECT 1');
is( $session->query(
		"SELECT userid = 'visitor'::regrole, count(queryid) > 0, count(nodes) > 0
		 FROM pg_stat_hashrel_statements GROUP BY 1 ORDER BY 1"),
	"f|f|f\nt|t|t", "a role does not see which statements others have run");
like($session->attempt($_), qr/permission denied/, "it may not $_")
  for 'SET hashrel.track = off', 'SELECT hashrel_stat_statements_reset()';

$session->query(
	q{RESET ROLE; SET pg_stat_statements.track = none;
	DO $$ BEGIN FOR n IN 1 .. 20000 LOOP
		EXECUTE format('WITH t%s AS (SELECT) SELECT FROM t%1$s', n); END LOOP; END $$});
my $kept = $session->query('SELECT count(*) FROM pg_stat_hashrel_statements');
ok($kept > 8000 && $kept <= 8192, "the view is bounded: $kept");
is(tracked('calls_with', '^SELECT slower'), 20, 'and keeps the statements that take long');

$session->quit;
$node->stop;
done_testing();
