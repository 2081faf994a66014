# Two moments at which only a buffer's lock keeps the column cache exact.  A debugger
# holds the writer there.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Cache;
use Hashrel::Test;

my $node = new_cache_server('main');
$node->start;
my ($reader, $writer, $monitor) = map { Hashrel::Session->new($node) } 1 .. 3;
my $query = digest('t');

plan skip_all => 'gdb is missing, or may not attach to a backend'
  unless eval { IPC::Run::run([ 'gdb', '-batch', '-p', $writer->pid ], '>', \my $output, '2>&1') };

# Start a statement, and return a routine that lets it go on from that function.
sub hold_writer
{
	my ($function, $statement) = @_;
	my ($input, $output) = ("break $function\necho armed\\n\ncontinue\n", '');
	my $gdb = IPC::Run::start([ 'gdb', '-q', '-p', $writer->pid ],
		'<', \$input, '>', \$output, '2>&1',
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));

	$gdb->pump until $output =~ /armed/;
	$writer->start($statement);
	$gdb->pump until $output =~ /Breakpoint 1, /;
	return sub {
		$input = "detach\nquit\n";
		$gdb->finish;
		return $writer->finish;
	};
}

sub reader_waits
{
	my $waits = sub {
		$monitor->query('SELECT wait_event FROM pg_stat_activity WHERE pid = ' . $reader->pid) eq 'BufferContent';
	};

	$reader->start($query);
	wait_until('the reader waits or ends', sub { $waits->() || !$reader->is_busy });
	return $waits->();
}

$reader->query(table_of('t'));
fill($reader, $query);
$writer->query('UPDATE t SET n = -5 WHERE id = 1000');
my $release = hold_writer('log_heap_visible', 'VACUUM t');
ok(reader_waits(), 'a bit that is set, but not yet logged, is not read');
$release->();
is($reader->finish, stock_result($monitor, $query), "the rows are stock's");

$reader->query('VACUUM t');
fill($reader, $query);
$_->query('BEGIN ISOLATION LEVEL SERIALIZABLE') for $reader, $writer;
$writer->query($query);
$release = hold_writer('RelationPutHeapTuple', 'INSERT INTO t VALUES (0, 0)');
ok(reader_waits(), 'nor is a page on which a writer has just looked for readers');
$release->();
$reader->finish;
like(join('', $reader->attempt('INSERT INTO t VALUES (0, 0)'), map { $_->attempt('COMMIT') } $writer, $reader),
	qr/could not serialize/, 'so a write skew is noticed');

$_->quit for $reader, $writer, $monitor;
$node->stop;
done_testing();
