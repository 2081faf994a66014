# An id from pg_stat_statements keeps hashrel from a statement after a reload,
# also in a session that has prepared it.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('pg_stat_statements');

my $node = new_server('main', "shared_preload_libraries = 'pg_stat_statements'");
$node->start;
create_tables($node);

my $session = Hashrel::Session->new($node);
my $refresh = 'REFRESH MATERIALIZED VIEW stored';
$session->query(
	"CREATE EXTENSION pg_stat_statements; CREATE EXTENSION hashrel;
	 CREATE MATERIALIZED VIEW stored AS $JOIN; PREPARE prepared AS $JOIN");

sub id_of
{
	my ($statement) = @_;

	$session->query("SELECT pg_stat_statements_reset(); $statement");
	return $session->query("SELECT queryid FROM pg_stat_statements WHERE query = '$statement'");
}

sub exclude
{
	my ($ids) = @_;

	$node->safe_psql('postgres', "ALTER SYSTEM SET hashrel.excluded_query_ids = '$ids'");
	$node->reload;
	wait_until('the list is in force',
		sub { $session->query('SHOW hashrel.excluded_query_ids') eq $ids });
	return;
}

sub joins_run_by
{
	$session->query("SELECT hashrel_stat_reset(); $_[0]");
	return $session->query('SELECT joins FROM pg_stat_hashrel');
}

sub joins_run
{
	return join ' ', map { joins_run_by($_) } $JOIN, 'EXECUTE prepared', $refresh;
}

my ($join_id, $refresh_id) = map { id_of($_) } $JOIN, $refresh;
is(joins_run(), '1 1 1', 'at first the node runs');
exclude($join_id);
like(joins_run(), qr/^0 0 /, 'a listed query is left to core, prepared or not');
is($session->query('EXECUTE prepared'), $JOIN_RESULT, 'it has its rows');
exclude($refresh_id);
is(joins_run(), '1 1 0', 'so is the query of a listed command');
is($session->query("SELECT DISTINCT taken, setting FROM hashrel_explain('$refresh')"),
	'f|hashrel.excluded_query_ids', 'hashrel_explain() says so');

like(
	$session->attempt("ALTER SYSTEM SET hashrel.excluded_query_ids = '$join_id, 12x'"),
	qr/ERROR: .*"12x" is not a query id/s,
	'a malformed list is refused');
$session->quit;

# Without pg_stat_statements nothing else asks for ids to be computed.
$node->append_conf('postgresql.conf', "shared_preload_libraries = ''");
$node->restart;
$session = Hashrel::Session->new($node);
exclude($join_id);
is(joins_run_by($JOIN), 0, 'the list works by itself');
exclude('');
is(joins_run_by($JOIN), 1, 'an empty list excludes nothing');

$session->quit;
$node->stop;
done_testing();
