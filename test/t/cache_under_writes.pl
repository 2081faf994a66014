# Every page from the column cache is compared with the heap, while others write and
# vacuum: on a primary, on its standby, and after a promotion.
#
# CHECKED_PAGES in the environment says how many pages each of them must check.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Cache;
use Hashrel::Test;

my $wanted = $ENV{CHECKED_PAGES} // 20_000;
my $primary = new_cache_server('primary', 'hashrel.debug_check_cache = on', 'hot_standby_feedback = on',
	'max_standby_streaming_delay = -1', 'wal_receiver_status_interval = 1');
$primary->start;
$primary->safe_psql('postgres', join ';', 'CREATE EXTENSION hashrel', table_of('t'), 'CREATE INDEX ON t (id)');
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

# No write changes the number of rows or the sum of n.
my %scripts = (
	move => 'UPDATE t SET n = n + CASE id WHEN :id THEN 1 ELSE -1 END WHERE id IN (:id, :id + 1)',
	append => 'WITH d AS (DELETE FROM t WHERE id = :id RETURNING *) INSERT INTO t SELECT * FROM d',
	undo => 'BEGIN; UPDATE t SET n = -1 WHERE id = :id; ROLLBACK',
	lock => 'SELECT FROM t WHERE id = :id FOR SHARE',
	vacuum => 'VACUUM (TRUNCATE off, INDEX_CLEANUP on, SKIP_LOCKED) t',
	freeze => 'VACUUM (TRUNCATE off, FREEZE, SKIP_LOCKED) t');
my $invariant = 'SELECT count(*), sum(n), count(note), count(id) FROM t';
my $expected = $primary->safe_psql('postgres', $invariant);

sub start_writers
{
	my ($node) = @_;
	my @options;

	for my $name (sort keys %scripts)
	{
		my $file = $node->basedir . "/$name.sql";

		# Each client has rows of its own, so no statement misses a row that has moved.
		append_to_file($file, "\\set id 4 * random(0, 4999) + 2 * :client_id + 1\n$scripts{$name};\n");
		push @options, '-f', $file;
	}
	return IPC::Run::start([ 'pgbench', '-n', '-c2', '-R200', '-T100000', @options, $node->connstr('postgres') ],
		'>', \my $output, '2>&1');
}

sub check_pages
{
	my ($node, $name) = @_;
	my $session = Hashrel::Session->new($node);
	my $count = sub { $session->query("SELECT coalesce(sum($_[0]), 0) FROM pg_stat_hashrel_cache") };
	my ($hits, $misses) = map { $count->($_) } qw(page_hits page_misses);
	my %results;

	for (my $run = 0; $count->('page_hits') - $hits < $wanted || $count->('page_misses') - $misses < 100; $run++)
	{
		die "$name: the cache is not used" if $run > $wanted;
		$session->query('SET max_parallel_workers_per_gather = ' . ($run % 8 ? 0 : 2));
		$results{ $session->query($invariant) }++;
	}
	is_deeply([ keys %results ], [$expected], "$name: $wanted pages agree with the heap");
	$session->quit;
	return;
}

my $writers = start_writers($primary);
check_pages($primary, 'primary');
check_pages($standby, 'standby');
ok($writers->pumpable, 'the writers have met no error');
$writers->kill_kill;

$standby->promote;
$primary->stop;
$writers = start_writers($standby);
check_pages($standby, 'promoted');
$writers->kill_kill;

$standby->stop;
done_testing();
