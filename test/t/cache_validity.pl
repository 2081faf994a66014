# The column cache serves a page only if it has the rows that the snapshot sees.
# Each case would go wrong under some simpler rule than that of src/cache/validity.c.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Cache;
use Hashrel::Test;

require_extensions('pg_surgery', 'pg_visibility');
my $node = new_cache_server('main');
$node->start;
my $reader = Hashrel::Session->new($node);
my $writer = Hashrel::Session->new($node);
my $query = digest('t');
my $pages;

$reader->query('CREATE EXTENSION pg_surgery; CREATE EXTENSION pg_visibility');

sub start_over
{
	$reader->query('SET client_min_messages = warning; DROP TABLE IF EXISTS t;' . table_of('t'));
	$pages = pages_of($reader, 't');
	fill($reader, $query);
	return;
}

sub all_but
{
	return (cached => $pages - $_[0], heap => $_[0]);
}

sub buffers_visited
{
	my $plan = $reader->query("EXPLAIN (ANALYZE, BUFFERS) $query");

	return $plan =~ /Buffers: shared hit=(\d+)/ ? $1 : die $plan;
}

start_over();
reads_as_stock($reader, $query, 'an unchanged table', all_but(0));
cmp_ok(buffers_visited(), '<', 5, 'only its visibility map is read');

$writer->query('UPDATE t SET n = -5 WHERE id = 1000');
reads_as_stock($reader, $query, 'an update', all_but(1));
reads_as_stock($reader, 'SELECT count(*) FROM t WHERE n < 0', 'a value outside the extremes',
	skipped => $pages - 1, heap => 1);

start_over();
$writer->query('UPDATE t SET n = -5 WHERE id = 1000; VACUUM t');
reads_as_stock($reader, $query, 'an update that is vacuumed away', all_but(1));
cmp_ok(buffers_visited(), '<', 5, 'the other pages are not tested again');

start_over();
$reader->query('BEGIN; DELETE FROM t WHERE id = 1000');
reads_as_stock($reader, $query, 'a transaction\'s own write', all_but(1));
$reader->query('ROLLBACK');

start_over();
$reader->query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT');
$writer->query('UPDATE t SET n = -n WHERE id <= 10000 AND id % 40 = 0; VACUUM t');
fill($writer, $query);
is($reader->query($query), $reader->query("SET LOCAL hashrel.enabled = off; $query"),
	'an older snapshot keeps its rows');
$reader->query('COMMIT; VACUUM t');
reads_as_stock($reader, $query, 'pages that are all-visible again', all_but(0));

start_over();
$writer->query("UPDATE t SET n = 1000, padding = 'new' WHERE id = 1000; VACUUM t");
reads_as_stock($reader, "SELECT count(*), sum(n) FROM t WHERE padding = 'new'",
	'a column that was read in full only after a change', all_but(0));

start_over();
$reader->query("SELECT heap_force_kill('t', ARRAY['(3,3)']::tid[]); VACUUM t");
reads_as_stock($reader, $query, 'a row that pg_surgery has killed', all_but(1));
$reader->query("SELECT pg_truncate_visibility_map('t')");
reads_as_stock($reader, $query, 'a truncated map', heap => $pages);

start_over();
$writer->query(q{
	DELETE FROM t WHERE id > 10000; VACUUM t;
	INSERT INTO t SELECT g, -1, 'regrown' FROM generate_series(10001, 20000) g; VACUUM t});
reads_as_stock($reader, $query, 'a table that has shrunk and regrown', all_but(0));

for my $rewrite ('VACUUM FULL t', 'ALTER TABLE t ALTER n TYPE int8 USING n + 1')
{
	start_over();
	$writer->query("$rewrite; VACUUM t");
	$pages = pages_of($reader, 't');
	reads_as_stock($reader, $query, $rewrite, all_but(0));
}

start_over();
$writer->query('ALTER TABLE t SET UNLOGGED; VACUUM t');
fill($reader, $query);
$writer->query('UPDATE t SET n = -5 WHERE id = 1000; VACUUM t');
reads_as_stock($reader, $query, 'an unlogged table');

start_over();
reads_as_stock($reader, 'SELECT count(*) FROM t WHERE n::oid = 5', 'an integer read as an oid', all_but(0));

like($reader->attempt('SELECT count(*) FROM t WHERE id > (VALUES (1), (2)) AND n < -5'),
	qr/more than one row/, "skipping does not hide a subquery's error");

# A verdict on each code would outlast the setting.
$reader->query(q{
	CREATE TABLE times AS SELECT g AS id, timestamptz '2020-01-01 23:00+00' AS at FROM generate_series(1, 20000) g;
	VACUUM times; SET timezone = 'UTC'});
my $by_zone = "SELECT id FROM times WHERE at::date IN ('2020-01-01', '2019-01-01') OR at IS NULL";
fill($reader, $by_zone);
cmp_ok(
	$reader->query(
		"BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT * FROM ($by_zone) q JOIN generate_series(0, 9) d ON d = id % 10; MOVE 1 c;
		 SET LOCAL timezone = 'Asia/Tokyo'; MOVE ALL c;\n\\echo :ROW_COUNT\nCOMMIT"),
	'<', 1024, 'a change of time zone takes effect within a batch');

# The type changes without a rewrite, and the values get another order.
start_over();
$writer->query('UPDATE t SET n = -n WHERE id % 100 < 5; VACUUM t');
fill($reader, 'SELECT count(*) FROM t WHERE n > 1000');
$writer->query('ALTER TABLE t ALTER n TYPE oid');
is($reader->query('SELECT count(*) FROM t WHERE n > 1000'), 800, 'integers that become oids');

start_over();
for my $default (1, 2)
{
	$writer->query("BEGIN; ALTER TABLE t ADD extra int DEFAULT $default");
	fill($writer, 'SELECT sum(extra) FROM t');
	$writer->query($default == 1 ? 'ROLLBACK' : 'COMMIT');
}
fill($reader, 'SELECT sum(extra) FROM t');
reads_as_stock($reader, 'SELECT sum(extra) FROM t', 'a column added a second time', all_but(0));

# The second COPY appends to an all-visible page, and leaves the map alone.
for my $workers (0, 2)
{
	my $copy = "COPY t (id, n, note) FROM STDIN FREEZE;\n1\t2\tcopied\n\\.\nSELECT";

	start_over();
	$reader->query("BEGIN; SET LOCAL max_parallel_workers_per_gather = $workers;
		SET LOCAL parallel_leader_participation = off; TRUNCATE t; $copy");
	fill($reader, $query);
	$reader->query($copy);
	reads_as_stock($reader, $query, "COPY FREEZE, with $workers workers");
	$reader->query('COMMIT');
}

# A copy of a database has the files, and so the LSNs, of its template.
$reader->query('CREATE DATABASE original');
$node->safe_psql('original', table_of('t'));
for my $round (1, 2)
{
	$reader->query('CREATE DATABASE copied TEMPLATE original STRATEGY file_copy OID 50000');
	my $session = Hashrel::Session->new($node, 'copied');

	$session->query("ALTER TABLE t ADD extra int DEFAULT $round");
	$session->query('UPDATE t SET n = -5 WHERE id = 1000; VACUUM t') if $round == 1;
	fill($session, $_) for $query, 'SELECT sum(extra) FROM t';
	is($session->query($_), stock_result($session, $_), "copy $round of a database: $_")
	  for $query, 'SELECT sum(extra) FROM t';
	cmp_ok(pages_read($session, $query)->{cached}, '>', 250, "copy $round is cached");
	$session->quit;
	$reader->query('DROP DATABASE copied WITH (FORCE)');
}

# It has set some bits, but no statistic tells of it.
start_over();
$writer->query('UPDATE t SET n = -5 WHERE id % 50 = 0; CHECKPOINT');
$writer->start('SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1; VACUUM t');
wait_until('the vacuum is under way',
	sub { $reader->query("SELECT all_visible FROM pg_visibility_map_summary('t')") > 2 });
is($reader->query($query), stock_result($reader, $query), 'during a vacuum');
$reader->query('SELECT pg_cancel_backend(' . $writer->pid . ')');
like($writer->finish, qr/canceling statement/, 'the vacuum is canceled');
$writer->query('RESET ALL');
is($reader->query($query), stock_result($reader, $query), 'after a canceled vacuum');

start_over();
$_->query('BEGIN ISOLATION LEVEL SERIALIZABLE') for $reader, $writer;
reads_as_stock($_, $query, 'a serializable transaction', all_but(0)) for $reader, $writer;
cmp_ok(buffers_visited(), '>=', $pages, 'it locks every page, to wait for a writer');
$_->query('COMMIT; BEGIN ISOLATION LEVEL SERIALIZABLE') for $reader, $writer;
$_->query($query) for $reader, $writer;
$_->query('INSERT INTO t VALUES (0, 0)') for $reader, $writer;
$reader->query('COMMIT');
like($writer->attempt('COMMIT'), qr/could not serialize/, 'a write skew is noticed');

$reader->query(
	q{
	CREATE TABLE odd (id int, same_scale numeric, any_scale numeric, f float8, long text, u uuid);
	ALTER TABLE odd ALTER long SET STORAGE external;
	INSERT INTO odd SELECT g, nullif((g - 2000) * 10.00 ^ (g % 9), 0)::numeric(20, 2),
		(ARRAY[1.0, 1.00, 'NaN', 1e30, NULL])[g % 5 + 1],
		(ARRAY['-0', 0, 'NaN', '-Infinity', NULL]::float8[])[g % 5 + 1],
		CASE WHEN g % 3 > 0 THEN repeat('x', CASE g % 100 WHEN 1 THEN 5000 ELSE g % 200 END) END,
		md5((g % 50)::text)::uuid
	FROM generate_series(1, 4000) g;
	VACUUM odd});
for my $column (qw(same_scale any_scale f long u))
{
	my $values = "SELECT id, $column, pg_column_size($column) FROM odd WHERE id > 0";

	fill($reader, $values);
	reads_as_stock($reader, $values, "the bytes of $column", cached => pages_of($reader, 'odd'));
}

# COPY FREEZE then writes no WAL, and leaves the pages and their map without LSNs.
$_->quit for $reader, $writer;
$node->append_conf('postgresql.conf', "wal_level = minimal\nmax_wal_senders = 0\nwal_skip_threshold = 0");
$node->restart;
$reader = Hashrel::Session->new($node);
$reader->query("BEGIN; TRUNCATE t; COPY t (id, n, note) FROM STDIN FREEZE;\n"
	  . join('', map { "$_\t1\tcopied\n" } 1 .. 1000) . "\\.\nCOMMIT");
fill($reader, $query);
reads_as_stock($reader, $query, 'pages without an LSN', heap => pages_of($reader, 't'));

$reader->quit;
$node->stop;
done_testing();
