# A database with hashrel in it survives pg_dump and pg_restore.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main', "session_preload_libraries = ''");
$node->start;
create_tables($node);
$node->safe_psql(
	'postgres', qq{
	CREATE SCHEMA tools;
	CREATE EXTENSION hashrel SCHEMA tools;
	CREATE VIEW totals AS $JOIN;
	CREATE VIEW orphans AS SELECT count(*) FROM fact WHERE dim_id NOT IN (SELECT id FROM dim);
	CREATE MATERIALIZED VIEW stored_totals AS $JOIN;
	ALTER DATABASE postgres SET session_preload_libraries = hashrel;
	ALTER DATABASE postgres SET hashrel.broadcast_threshold = '10MB'});

my $dump = $node->basedir . '/postgres.dump';
$node->command_ok([ 'pg_dump', '--format=custom', '--file', $dump, 'postgres' ],
	'pg_dump succeeds');
$node->safe_psql('template1', 'DROP DATABASE postgres WITH (FORCE)');
$node->command_ok([ 'pg_restore', '--create', '--exit-on-error', '-d', 'template1', $dump ],
	'pg_restore succeeds');

my $session = Hashrel::Session->new($node);
is( $session->query(
		"SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'hashrel'"),
	'tools',
	'the extension is back in its schema');
is($session->query('SHOW hashrel.broadcast_threshold'), '10MB', 'its setting is back');
is($session->query('TABLE stored_totals'), $JOIN_RESULT, 'the materialized view is filled');
is($session->query('TABLE totals'), $JOIN_RESULT, 'a join has its rows');
node_runs($session, 'TABLE totals', 'a join');
is($session->query('TABLE orphans'), 4000, 'a NOT IN has its rows');
node_runs($session, 'TABLE orphans', 'a NOT IN');

$session->quit;
$node->stop;
done_testing();
