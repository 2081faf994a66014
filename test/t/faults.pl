# Each script in test/faults once showed a fault.  It must print what it prints
# with hashrel off, and that must be no error.
use strict;
use warnings FATAL => 'all';

use File::Basename;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('dblink', 'postgres_fdw');

# Some faults need a plan that only PostgreSQL's own costs lead to.
my $node = new_server(
	'main',
	'hashrel.force = off',
	'max_parallel_workers_per_gather = 2',
	"min_parallel_table_scan_size = '8MB'",
	'parallel_setup_cost = 1000',
	'parallel_tuple_cost = 0.1',
	'restart_after_crash = on');
$node->start;

# ICU's collations need an encoding.
$node->safe_psql('postgres',
	"CREATE ROLE reader; CREATE DATABASE faults ENCODING 'UTF8' TEMPLATE template0");

my %plans = (
	"by the planner's choice" => '',
	'forced in parallel' => q{
		SET hashrel.force = on; SET min_parallel_table_scan_size = 0;
		SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;});

# The rows and messages of a script, which gets an empty schema "t".
sub output_of
{
	my ($file, $settings) = @_;
	my $setup = qq{
		SET client_min_messages = warning;
		DROP SCHEMA IF EXISTS t CASCADE; CREATE SCHEMA t; GRANT USAGE ON SCHEMA t TO reader;
		RESET client_min_messages; SET search_path = t; $settings};
	my @psql = ('psql', '-XAtq', '-d', $node->connstr('faults'));
	my $output = '';

	# One crash is not to hide the other scripts' results.
	IPC::Run::run([ @psql, '-c', $setup, '-f', $file ],
		'>', \$output, '2>&1', IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default))
	  or wait_until('the server is back', sub { run_log([ @psql, '-c', 'SELECT' ]) });
	return $output;
}

my @files = glob dirname(__FILE__) . '/../faults/*.sql' or die 'no scripts';

for my $file (@files)
{
	my $name = basename($file, '.sql');
	my $stock = output_of($file, 'SET hashrel.enabled = off;');

	like($stock, qr/\A(?!.*(?:ERROR|FATAL|error):)./s, "$name: stock answers");
	is(output_of($file, $plans{$_}), $stock, "$name: the same $_") for sort keys %plans;
}

$node->stop;
unlike(slurp_file($node->logfile), qr/PANIC|TRAP|by signal/, 'nothing crashed');
done_testing();
