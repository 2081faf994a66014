# A spilled join obeys temp_file_limit, temp_tablespaces and log_temp_files.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

my $server = Hashrel::Faults->new;
my ($node, $victim) = ($server->node, $server->victim);
my $query = 'SELECT max(f.note || d.name) FROM fact f FULL JOIN dim d ON d.id = f.dim_id';

$server->monitor->query(
	"SET allow_in_place_tablespaces = on; CREATE TABLESPACE scratch LOCATION ''");
my $tablespace =
  $server->monitor->query("SELECT oid FROM pg_tablespace WHERE spcname = 'scratch'");

# Run the query, and return the paths of the files that it logs.
sub logged_files
{
	my ($name) = @_;
	my $offset = -s $node->logfile;
	my ($disk_usage) = node_runs($victim, $query, $name) =~ /Disk Usage: (\d+)/;
	my %sizes =
	  slurp_file($node->logfile, $offset) =~ /temporary file: path "(.*)", size (\d+)/g;
	my $bytes = 0;

	$bytes += $_ for values %sizes;
	cmp_ok(abs($bytes / 1024 - $disk_usage), '<=', $disk_usage / 100,
		"$name: the logged sizes add up to Disk Usage");
	return keys %sizes;
}

for my $mode ([ serial => $SERIAL ], [ parallel => $PARALLEL ])
{
	my ($name, @settings) = (@$mode, $SPILL);

	$server->configure(@settings);
	like(joins_as_stock($victim, $query, $name), qr/Disk Usage/, "$name: it spills");
	$server->recovers("$name, finished");

	# The first limit is met on the build side, the second on the stream.
	for my $limit ('64kB', '1MB')
	{
		$server->configure(@settings, "SET temp_file_limit = '$limit'");
		like(
			$victim->attempt($query),
			qr/ERROR:  temporary file size exceeds "?temp_file_limit/,
			"$name: a limit of $limit is enforced");
		$server->recovers("$name, over $limit");
	}

	$server->configure(@settings, 'SET log_temp_files = 0');
	like($_, qr{^base/pgsql_tmp/}, "$name: a file is in the default place")
	  for logged_files($name);

	$server->configure(@settings, 'SET log_temp_files = 0', 'SET temp_tablespaces = scratch');
	like($_, qr{^pg_tblspc/$tablespace/}, "$name: a file is in the tablespace")
	  for logged_files("$name, temp_tablespaces");
	is_deeply([ glob $node->data_dir . "/pg_tblspc/$tablespace/*/pgsql_tmp/*" ],
		[], "$name: the tablespace is left empty");
}

$server->stop;
done_testing();
