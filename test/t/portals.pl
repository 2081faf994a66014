# WHERE CURRENT OF can name a driver's portal, which was never declared a cursor.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Driver;
use Hashrel::Test;

my $node = new_server('main');
$node->start;
create_tables($node);

my $driver = Hashrel::Driver->new($node);
my $query = 'SELECT id FROM fact WHERE dim_id NOT IN (SELECT id FROM dim WHERE id < 100)';

like(join("\n", $driver->query("EXPLAIN $query")), $NODE, 'outside a portal it is a join');
for my $enabled (qw(off on))
{
	$driver->query("BEGIN; SET LOCAL hashrel.enabled = $enabled");
	is_deeply(
		[
			$driver->open_portal('p', $query),
			$driver->fetch('p', 2),
			$driver->attempt('UPDATE fact SET note = NULL WHERE CURRENT OF p RETURNING -id'),
			$driver->fetch('p', 1)
		],
		[ 99, 100, -100, 101 ],
		"hashrel $enabled: the row fetched last is updated, and the portal goes on");
	$driver->query('ROLLBACK');
}

$driver->quit;
$node->stop;
done_testing();
