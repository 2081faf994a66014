# The counters need no restart, are shared by a database's sessions, and say
# why when they cannot be kept.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);
$node->safe_psql('postgres', 'CREATE EXTENSION hashrel');
$node->safe_psql('template1', 'CREATE DATABASE other TEMPLATE postgres');

sub counters_of
{
	return $node->safe_psql($_[0], 'SELECT joins, rows_built, unavailable FROM pg_stat_hashrel');
}

$node->safe_psql($_, $JOIN) for qw(postgres postgres other);
is(counters_of('postgres'), '2|5000|', "a database's sessions add up");
is(counters_of('other'), '1|2500|', 'another database has its own counters');
$node->safe_psql('other', 'SELECT hashrel_stat_reset()');
is(counters_of('other'), '0|0|', 'a reset zeroes them');
is(counters_of('postgres'), '2|5000|', 'and leaves those of other databases');
$node->restart;
is(counters_of('postgres'), '0|0|', 'a restart zeroes them too');

# The lock table grows into the spare shared memory, and never gives it back.
$node->restart;
my $session = Hashrel::Session->new($node);
like(
	$session->attempt('SELECT count(pg_advisory_xact_lock(n)) FROM generate_series(1, 1000000) n'),
	qr/out of shared memory/,
	'locks use up the spare shared memory');
joins_as_stock($session, $JOIN, 'without shared memory');
like(counters_of('postgres'), qr/^\|\|the server has no spare shared memory/, 'the view says why');
like(
	$session->attempt("SET statement_timeout = '10ms'; SELECT pg_sleep(60)"),
	qr/canceling statement/,
	'the session still takes interrupts');

$session->quit;
$node->stop;
done_testing();
