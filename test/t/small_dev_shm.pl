# Parallel nodes with the 64 MB of /dev/shm that a container has by default.
#
# The server gets a file system of its own, in a private mount namespace.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Nodes;
use Hashrel::Test;

# The inner unshare gives up the root that mounting needs and the server refuses.
my @in_container = (
	qw(unshare --map-root-user --mount sh -c),
	'mount -t tmpfs -o size=64m tmpfs /dev/shm && exec "$@"',
	'sh', 'unshare', "--map-user=$>", '--map-group=' . (0 + $)));

plan skip_all => 'a private mount namespace is not available'
  unless eval { run_log([ @in_container, 'true' ]) };

# Hashed, these 80 MB would not fit.
my $wide_table = q{
	CREATE UNLOGGED TABLE wide AS
		SELECT id, repeat(md5(id::text), 50) AS filler FROM generate_series(1, 50000) id;
	ANALYZE wide};

my $server = Hashrel::Faults->new(
	schema => $wide_table,
	settings => [ 'dynamic_shared_memory_type = posix', 'shared_buffers = 64MB' ],
	segment_folder => '/dev/shm',
	start => sub {
		my ($node) = @_;

		system_or_bail(@in_container, 'pg_ctl', '-w', '-D', $node->data_dir,
			'-l', $node->logfile, 'start');
		$node->_update_pid(1);
	});
my ($victim, $monitor) = ($server->victim, $server->monitor);
my $two_workers = 'SET max_parallel_workers_per_gather = 2';

my $large_join = q{
	SELECT count(*), max(length(a.filler) + length(b.filler))
	FROM wide a JOIN wide b USING (id)};
my $large_result = '50000|3200';

$server->configure($two_workers);
is(stock_result($victim, $large_join), $large_result, 'default work_mem: stock copes');

for my $work_mem ('DEFAULT', "'1GB'")
{
	my $name = "work_mem $work_mem";

	$server->configure($two_workers, "SET work_mem = $work_mem");
	is($victim->attempt($large_join), $large_result, "$name: the join finishes");
	like(node_runs($victim, $large_join, $name),
		qr/Parallel $NODE.*Disk Usage/s, "$name: it is parallel and spills");
	$server->recovers($name);
}

# The participants exchange these 80 MB of groups, which work_mem would allow.
my $large_groups = q{
	SELECT count(*) FROM (SELECT FROM wide GROUP BY filler HAVING sum(id) + count(*) > 2) groups};

$server->configure($two_workers, "SET work_mem = '256MB'");
is($victim->attempt($large_groups), 49999, 'large groups: the aggregate finishes');
like(
	$victim->query("EXPLAIN $large_groups"),
	qr/Parallel Custom Scan \(BatchAggregate\).*\n.*Filter.*\n *Group Key/,
	'large groups: it is parallel');
$server->recovers('large groups');

# Lets the victim go on while no shared memory is left, and returns its output.
sub finish_without_space
{
	$monitor->query(
		q{COPY (SELECT WHERE false) TO PROGRAM 'head -c 64M /dev/zero >/dev/shm/filler || true'});
	$server->open_gates;
	my $output = $victim->finish;
	$monitor->query(q{COPY (SELECT WHERE false) TO PROGRAM 'rm /dev/shm/filler'});
	return $output;
}

my $no_space = qr/ERROR:  could not resize shared memory segment.*No space left/;

# Something else takes the space after the join has decided how much to use.
my $gated_join = "$large_join WHERE gate(a.id) AND gate(b.id)";

$server->configure($PARALLEL);
$server->plans_only_node($gated_join, 'full');
$server->close_gates;
$victim->start($gated_join);
ok($server->await('leader', 'advisory') && $server->await('worker', 'advisory'),
	'full: the build has begun');
my $error = finish_without_space();

like($error, $no_space, 'full: the query fails');
like($error, qr{HINT:  .*/dev/shm}, 'full: the error gives a remedy');
$server->recovers('full');

# Whether a node needs more by then depends on how its rows were shared out.
$server->create_gated_tables;
for my $mode (grep { $_->{parallel} } @MODES)
{
	my $name = "$mode->{name}, full";

	$server->configure(settings_of($mode, 'plain'));
	my $stock = stock_result($victim, digest_of($mode->{query}));
	$server->configure(settings_of($mode, 'gated'), 'SET max_parallel_workers = 1');
	ok(ran_in_mode($mode, [ run_for_nodes($victim, digest_of($mode->{query})) ]), "$name: it runs");
	ok($server->hold_in_input($mode), "$name: it has begun");
	like(
		finish_without_space(),
		qr{\A\Q$stock\E\z|$no_space.*\nHINT:  .*/dev/shm},
		"$name: stock's rows, or a remedy");
	$server->recovers($name);
}

$server->stop;
done_testing();
