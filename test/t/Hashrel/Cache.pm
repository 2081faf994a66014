# A server with a column cache, and checks of where a scan got its pages.
package Hashrel::Cache;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use List::Util qw(sum0);
use Test::More;

use Hashrel::Test;

our @EXPORT = qw(new_cache_server table_of digest fill pages_read reads_as_stock
  pages_of set_cache_size);

sub new_cache_server
{
	my ($name, @settings) = @_;

	return new_server($name, 'hashrel.cache_size = 16MB', 'wal_level = replica',
		'max_wal_senders = 4', @settings);
}

# The statements that make a table of about 300 pages, which is two ranges.
sub table_of
{
	my ($table, $rows) = @_;

	$rows //= 20000;
	return qq{
		CREATE TABLE $table (id int, n int, note text, padding char(70) DEFAULT '')
			WITH (fillfactor = 90);
		INSERT INTO $table SELECT g, g % 100, 'note ' || g % 7 FROM generate_series(1, $rows) g;
		VACUUM ANALYZE $table};
}

sub digest { return "SELECT count(*), sum(id::int8 * n), sum(hashtext(note)) FROM $_[0]"; }

sub pages_of
{
	my ($session, $table) = @_;

	return $session->query(
		"SELECT pg_relation_size('$table') / current_setting('block_size')::int");
}

# The first scan leaves a note, and with hashrel.force the second caches all it can.
sub fill
{
	my ($session, $query) = @_;

	$session->query($query) for 1, 2;
	return;
}

# Run a query, and return its counts of cached, skipped and heap pages.
sub pages_read
{
	my ($session, $query) = @_;
	my $plan = $session->query("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) $query");

	return { map { lc, sum0($plan =~ /$_ Pages: (\d+)/g) } qw(Cached Skipped Heap) };
}

# %pages has the counts that a second run must show.  The others must be zero.
sub reads_as_stock
{
	my ($session, $query, $name, %pages) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $rows = $session->query($query);

	is($rows, $session->query("SET hashrel.enabled = off; $query; RESET hashrel.enabled"),
		"$name: the rows are stock's");
	is_deeply(pages_read($session, $query), { cached => 0, skipped => 0, heap => 0, %pages },
		"$name: the pages come from where they should");
	return;
}

sub set_cache_size
{
	my ($session, $size) = @_;

	$session->query("ALTER SYSTEM SET hashrel.cache_size = '$size'; SELECT pg_reload_conf()");
	wait_until('the setting is reloaded', sub { $session->query('SHOW hashrel.cache_size') eq $size });
	return;
}

1;
