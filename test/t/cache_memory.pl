# The column cache's size, admission and eviction, and what roles may learn of it.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Cache;
use Hashrel::Test;

my $node = new_cache_server('main', 'hashrel.cache_size = 0', 'dynamic_shared_memory_type = mmap');
$node->start;
my $session = Hashrel::Session->new($node);
my $query = digest('t');

$session->query(join ';', 'CREATE EXTENSION hashrel', table_of('t'), table_of('large', 400_000));
my $pages = pages_of($session, 't');

sub segment_bytes
{
	return $session->query(
		"SELECT coalesce(max((pg_stat_file('pg_dynshmem/' || f)).size), 0) FROM pg_ls_dir('pg_dynshmem') f");
}

sub cached_pages
{
	return $session->query(
		"SELECT coalesce(sum(pages), 0) FROM pg_stat_hashrel_cache WHERE relation = '$_[0]'::regclass");
}

fill($session, $query);
reads_as_stock($session, $query, 'without a cache');
like($session->attempt("SELECT hashrel_cache_warm('t')"), qr/hashrel.cache_size is zero/,
	'warming says what is lacking');

set_cache_size($session, '16MB');
$session->query($query);
is(cached_pages('t'), 0, 'a first scan caches nothing');
$session->query("SELECT id FROM t WHERE id > 0 LIMIT 1");
is(cached_pages('t'), 0, 'nor does a scan that may stop early');
reads_as_stock($session, $query, 'once it has a size', cached => $pages);
is($session->query('SELECT relation, columns, stale_share, page_hits FROM pg_stat_hashrel_cache'),
	't|{id,n,note}|0|' . 2 * $pages, 'the view shows the table');

my $other = Hashrel::Session->new($node);
$other->query('SET max_parallel_workers_per_gather = 2; SET parallel_leader_participation = off');
reads_as_stock($other, $query, 'the workers of another session', cached => $pages);
$other->query('SET hashrel.enable_cache = off');
reads_as_stock($other, $query, 'a session that does without');
$other->quit;

$session->query('SET hashrel.force = off');
fill($session, digest('large'));
cmp_ok(cached_pages('large'), '<', pages_of($session, 'large') / 4, 'a scan fills only a little');
$session->query(digest('large')) for 1 .. 40;
is(cached_pages('large'), pages_of($session, 'large'), 'further scans fill the rest');
is(pages_read($session, 'SELECT count(*) FROM large WHERE id = 5')->{cached}, 256,
	'a condition skips all ranges but one');
is(pages_read($session, 'SELECT n FROM large ORDER BY id LIMIT 5')->{cached}, 256,
	'so does a threshold');
is(pages_read($session, 'SELECT sum(l.n) FROM large l JOIN t USING (id) WHERE t.id < 100')->{cached},
	512, 'and so do the keys of a join');
$session->query('RESET hashrel.force');

$session->query(
	q{
	CREATE ROLE visitor;
	GRANT SELECT ON t TO visitor;
	CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM large WHERE n < 50;
	GRANT SELECT ON barrier TO visitor;
	SET ROLE visitor});
is($session->query('SELECT relation FROM pg_stat_hashrel_cache'), 't', 'a role sees only what it may read');
like($session->attempt("SELECT $_"), qr/permission denied/, "it may not call $_")
  for "hashrel_cache_warm('t')", 'hashrel_cache_reset()';
reads_as_stock($session, 'SELECT count(*) FROM barrier WHERE id = 5', 'a security barrier',
	cached => pages_of($session, 'large'));
$session->query(q{
	RESET ROLE;
	ALTER TABLE t ENABLE ROW LEVEL SECURITY;
	CREATE POLICY few ON t USING (n < 50);
	SET ROLE visitor});
reads_as_stock($session, 'SELECT count(*) FROM t WHERE id < 0', 'row security', cached => $pages);
is($session->query('SELECT count(*) FROM pg_stat_hashrel_cache'), 0, 'which hides the table from the view');
$session->query('RESET ROLE; ALTER TABLE t DISABLE ROW LEVEL SECURITY; SELECT hashrel_cache_reset()');
is(cached_pages('t'), 0, 'the cache can be emptied');
is($session->query("SELECT hashrel_cache_warm('t', '{id,n,note}')"), $pages, 'and warmed');
like($session->attempt("SELECT hashrel_cache_warm('t', '{nope}')"), qr/column "nope" .* does not exist/,
	'but not with unknown columns');

set_cache_size($session, '1MB');
fill($session, digest('large'));
my $fitting = cached_pages('large');
ok($fitting > 0 && $fitting < pages_of($session, 'large'), 'a large table fits in part');
is(pages_read($session, digest('large'))->{cached}, $fitting, 'and keeps that part') for 1, 2;

# A range that stayed pinned could never be evicted or freed.
$session->attempt('SELECT sum(1 / (id - 5000)) FROM large');
my $victim = Hashrel::Session->new($node);
$victim->query('BEGIN; DECLARE paused CURSOR FOR ' . digest('large') . '; SAVEPOINT s');
$victim->start('SELECT count(pg_sleep(1000)) FROM large WHERE id > 0');
wait_until('the victim sleeps',
	sub { $session->query("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") });
$session->query('SELECT pg_terminate_backend(' . $victim->pid . ', 180000); SELECT hashrel_cache_reset()');
$victim->finish;
$victim->quit;
fill($session, digest('large'));
is(cached_pages('large'), $fitting, 'an error and a terminated backend leave no memory pinned');

fill($session, $query) for 1, 2;
is(cached_pages('t'), $pages, 'a table in use displaces one that is not');

set_cache_size($session, '2000GB');
like($session->attempt($query), qr/WARNING:  could not get .* Lower hashrel.cache_size/s,
	'a size that cannot be had is reported');
reads_as_stock($session, $query, 'and queries go on');
set_cache_size($session, '32MB');
fill($session, $query);
is(segment_bytes(), 32 << 20, 'the cache is a dynamic segment');
set_cache_size($session, '0');
$session->query($query);
cmp_ok(segment_bytes(), '<', 8 << 20, 'which is given back');

$session->query("ALTER SYSTEM SET hashrel.cache_size = '32MB'");
$session->quit;
$node->append_conf('postgresql.conf', "shared_preload_libraries = 'hashrel'");
$node->restart;
$session = Hashrel::Session->new($node);
fill($session, $query);
reads_as_stock($session, $query, 'a preloaded library', cached => $pages);
cmp_ok(segment_bytes(), '<', 8 << 20, 'it needs no dynamic segment');

$session->quit;
$node->stop;
done_testing();
