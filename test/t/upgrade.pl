# A database of version 0.1.0 works under this library before and after
# ALTER EXTENSION UPDATE, and through a dump.  It then equals a fresh one.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);
$node->safe_psql(
	'postgres', qq{
	CREATE EXTENSION hashrel VERSION '0.1.0';
	CREATE VIEW status AS SELECT * FROM hashrel_status();
	CREATE VIEW explained AS SELECT * FROM hashrel_explain('$JOIN')});

my $extension_version = "SELECT extversion FROM pg_extension WHERE extname = 'hashrel'";
my $current = $node->safe_psql('postgres',
	"SELECT default_version FROM pg_available_extensions WHERE name = 'hashrel'");

sub works
{
	my ($database, $version, $name) = @_;
	my $session = Hashrel::Session->new($node, $database);

	is($session->query($extension_version), $version, "$name: the version is $version");
	is($session->query('SELECT version, preloaded, hook_active FROM status'),
		"$current|t|t", "$name: the view of hashrel_status() works");
	is($session->query('SELECT relations, join_type, method, taken FROM explained WHERE join_type IS NOT NULL'),
		'fact f, dim d|Inner|BroadcastHashJoin|t',
		"$name: the view of hashrel_explain() works");
	joins_as_stock($session, $JOIN, $name);
	$session->quit;
	return;
}

sub restore_as
{
	my ($database) = @_;
	my $dump = $node->basedir . "/$database.dump";

	$node->safe_psql('postgres', "CREATE DATABASE $database");
	$node->command_ok([ 'pg_dump', '--format=custom', '--file', $dump, 'postgres' ],
		"$database: pg_dump succeeds");
	$node->command_ok([ 'pg_restore', '--exit-on-error', '-d', $database, $dump ],
		"$database: pg_restore succeeds");
	return;
}

# Each member of the extension, with its definition, privileges and comment.
sub objects_in
{
	return $node->safe_psql(
		$_[0], q{
		SELECT pg_describe_object(classid, objid, 0), pg_get_functiondef(p.oid), proacl,
			   pg_get_viewdef(c.oid), relacl, obj_description(objid, classid::regclass::name),
			   obj_description(e.oid, 'pg_extension')
		FROM pg_depend
		JOIN pg_extension e ON e.oid = refobjid AND extname = 'hashrel' AND deptype = 'e'
		LEFT JOIN pg_proc p ON p.oid = objid AND p.tableoid = classid
		LEFT JOIN pg_class c ON c.oid = objid AND c.tableoid = classid
		ORDER BY 1});
}

works('postgres', '0.1.0', 'before the update');
my $released_objects = objects_in('postgres');
restore_as('dumped_before');
works('dumped_before', $current, 'dumped before the update');

$node->safe_psql('postgres', 'ALTER EXTENSION hashrel UPDATE');
works('postgres', $current, 'after the update');
cmp_ok($node->safe_psql('postgres', 'SELECT joins FROM pg_stat_hashrel'),
	'>', 0, 'the update adds the counters');
restore_as('dumped_after');
works('dumped_after', $current, 'dumped after the update');

$node->safe_psql('postgres', 'CREATE DATABASE fresh');
$node->safe_psql('fresh', 'CREATE EXTENSION hashrel');
my $fresh_objects = objects_in('fresh');
isnt($fresh_objects, $released_objects, 'a fresh install has new objects');
is(objects_in($_), $fresh_objects, "$_ has the objects of a fresh install")
  for qw(postgres dumped_before dumped_after);

$node->stop;
done_testing();
