# Looking at hashrel loads its library, but does not switch it on.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

my $node = new_server('main', "session_preload_libraries = ''");
$node->start;
create_tables($node);
$node->safe_psql('postgres', 'CREATE EXTENSION hashrel; CREATE ROLE reader');

my $stock_plan = $node->safe_psql('postgres', "EXPLAIN $JOIN");
my $read = 'SELECT FROM pg_stat_hashrel';
my $load = "LOAD 'hashrel'";
my $load_in_block = "DO \$\$ BEGIN $load; END \$\$";
my $create = 'DROP EXTENSION hashrel; CREATE EXTENSION hashrel';

# The join's plan after these statements, in a new connection.
sub plan_after
{
	my $session = Hashrel::Session->new($node);

	$session->query("SET client_min_messages = error; $_[0]");
	my $plan = $session->query("EXPLAIN $JOIN");
	$session->quit;
	return $plan;
}

is(plan_after($_), $stock_plan, "stock's plan after $_")
  for $read,
  'SELECT FROM hashrel_status()',
  "SET ROLE reader; $read; RESET ROLE",
  "BEGIN; $read; ROLLBACK",
  "$read; DISCARD ALL",
  "$read; LOAD 'plpgsql'",
  'DO $$ BEGIN PERFORM FROM pg_stat_hashrel; END $$',
  "SET hashrel.enabled = off; $read; $load",
  "$read; SET hashrel.enabled = on; RESET hashrel.enabled";

like(plan_after($_), $NODE, "active after $_")
  for "$load; $read",
  "$read; $load",
  "$load_in_block; $read",
  "$read; $load_in_block",
  "DO \$\$ BEGIN $load; PERFORM FROM pg_stat_hashrel; END \$\$",
  "$read; $load; DISCARD ALL",
  "$read; SET hashrel.enabled = on",
  "SET hashrel.enabled = on; $read",
  "$create; $read",
  "$read; $create";

for my $setting (qw(session_preload_libraries shared_preload_libraries))
{
	$node->append_conf('postgresql.conf', "session_preload_libraries = ''\n$setting = 'hashrel'");
	$node->restart;
	like(plan_after($read), $NODE, "active with $setting, though the view is read first");
}

$node->stop;
done_testing();
