# CREATE EXTENSION works at once and says how to keep it so; DROP EXTENSION
# removes the functions and leaves the library loaded.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main', "session_preload_libraries = 'auto_explain'");
$node->start;
create_tables($node);

# The name needs quoting.
my $database = 'My Shop';
$node->safe_psql('template1', qq{ALTER DATABASE postgres RENAME TO "$database"});

sub is_inactive_in_new_connection
{
	unlike($node->safe_psql($database, "EXPLAIN $JOIN"), $NODE, $_[0]);
	return;
}

# What is preloaded already, and by which statement.
my @cases = (
	[ 'the server', 'auto_explain', '' ],
	[ 'the database', 'auto_explain, plpgsql', qq{ALTER DATABASE "$database"} ],
	[ 'the role', 'plpgsql', 'ALTER ROLE CURRENT_USER' ]);

for my $case (@cases)
{
	my ($owner, $libraries, $alter) = @$case;
	my $name = "preloads of $owner";

	$node->safe_psql($database, "$alter SET session_preload_libraries = $libraries") if $alter;

	my $session = Hashrel::Session->new($node, $database);
	my $bystander = Hashrel::Session->new($node, $database);
	my $warning = $session->attempt('CREATE EXTENSION hashrel');
	my ($statement) = $warning =~ /^HINT: .*?(ALTER .*;)$/m;

	like($warning, qr/WARNING:  hashrel is active in this connection only/, "$name: it warns");
	joins_as_stock($session, $JOIN, "$name, at once");
	is($session->query('SELECT preloaded FROM hashrel_status()'), 'f', "$name: not preloaded");
	is_inactive_in_new_connection("$name: a new connection is without it");

	$session->query($statement);
	is($session->query('SELECT preloaded FROM hashrel_status()'), 't', "$name: now preloaded");
	like($bystander->query('SELECT advice FROM hashrel_status()'),
		qr/^hashrel is not active in this connection.* began without hashrel/,
		"$name: an older connection is not told that all is well");
	$bystander->quit;
	$session->quit;

	$session = Hashrel::Session->new($node, $database);
	node_runs($session, $JOIN, "$name, after the printed statement");
	like($session->query('SELECT advice FROM hashrel_status()'),
		qr/^(Nothing to do\.|(Role \S+ has its own [^.]*\. ?)+)$/, "$name: a new connection is");
	is($session->query('SHOW session_preload_libraries'),
		"$libraries, hashrel", "$name: they are kept");
	is($session->attempt('DROP EXTENSION hashrel; CREATE EXTENSION hashrel'),
		'', "$name: there is no second warning");
	$session->query('DROP EXTENSION hashrel');
	$session->quit;
}

my $session = Hashrel::Session->new($node, $database);
is($session->query("SELECT count(*) FROM pg_proc WHERE proname LIKE 'hashrel%'"),
	0, 'DROP EXTENSION removes the functions');
joins_as_stock($session, $JOIN, 'dropped but still preloaded');

$session->query(
	qq{ALTER ROLE CURRENT_USER IN DATABASE "$database" RESET ALL;
	   ALTER DATABASE "$database" RESET ALL});
is_inactive_in_new_connection('without the preload it is gone');

$session->quit;
$node->stop;
done_testing();
