# A database of each released version works under this library before and after
# ALTER EXTENSION UPDATE, and through a dump.  It then equals a fresh one.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);

my %views = (
	'0.1.0' => qq{
		CREATE VIEW status AS SELECT * FROM hashrel_status();
		CREATE VIEW explained AS SELECT * FROM hashrel_explain('$JOIN')});
$views{'0.2.0'} = qq{
	$views{'0.1.0'};
	CREATE VIEW later AS SELECT node_ran, same_rows, taken, joins >= 0 AS counts
		FROM hashrel_compare('$JOIN', 1), hashrel_explain_aggregates('$JOIN'), pg_stat_hashrel};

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
	is($session->query('TABLE later'), 't|t|t|t', "$name: the view of the other functions works")
	  if $database !~ /0.1.0/;
	joins_as_stock($session, $JOIN, $name);
	$session->quit;
	return;
}

sub restore_as
{
	my ($original, $database) = @_;
	my $dump = $node->basedir . "/$database.dump";

	$node->safe_psql('postgres', qq{CREATE DATABASE "$database"});
	$node->command_ok([ 'pg_dump', '--format=custom', '--file', $dump, $original ],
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

$node->safe_psql('postgres', 'CREATE DATABASE fresh');
$node->safe_psql('fresh', 'CREATE EXTENSION hashrel');
my $fresh_objects = objects_in('fresh');

for my $version (sort keys %views)
{
	$node->safe_psql('postgres', qq{CREATE DATABASE "$version" TEMPLATE postgres});
	$node->safe_psql($version, "CREATE EXTENSION hashrel VERSION '$version'; $views{$version}");
	works($version, $version, "$version before the update");
	isnt(objects_in($version), $fresh_objects, "$version lacks some objects");
	restore_as($version, "${version}_before");
	works("${version}_before", $current, "$version dumped before the update");

	$node->safe_psql($version, 'ALTER EXTENSION hashrel UPDATE');
	works($version, $current, "$version after the update");
	is( $node->safe_psql(
			$version,
			'SELECT joins > 0, (SELECT count(*) FROM pg_stat_hashrel_cache, pg_stat_hashrel_statements)
			 FROM pg_stat_hashrel'),
		't|0', "the update of $version adds the views");
	restore_as($version, "${version}_after");
	works("${version}_after", $current, "$version dumped after the update");
	is(objects_in($_), $fresh_objects, "$_ has the objects of a fresh install")
	  for $version, "${version}_before", "${version}_after";
}

$node->stop;
done_testing();
