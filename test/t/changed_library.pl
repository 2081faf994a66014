# After an upgrade, the workers of an open connection load another build than
# their leader has.  That must be an error that says what to do, not a crash.
use strict;
use warnings FATAL => 'all';

use Config;
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Nodes;
use Hashrel::Test;

my ($installed) = run_command([ 'pg_config', '--pkglibdir' ]);
my $library = slurp_file("$installed/hashrel.$Config{dlext}");
my $folder = PostgreSQL::Test::Utils::tempdir;

# As a package manager does, leave the old file to the processes that have it.
sub install
{
	append_to_file("$folder/new", $_[0]);
	rename "$folder/new", "$folder/hashrel.$Config{dlext}" or die $!;
	return;
}

install($library);
my $node = new_server('main', "dynamic_library_path = '$folder:\$libdir'");
$node->start;
create_tables($node);
create_node_tables($node, 'plain');

my @parallel_modes = grep { $_->{parallel} } @MODES;
my $session = Hashrel::Session->new($node);

sub run_mode
{
	my ($mode) = @_;

	return $session->attempt(settings_of($mode, 'plain') . '; ' . digest_of($mode->{query}));
}

my %before = map { $_->{name} => run_mode($_) } @parallel_modes;

# A plan names its build by a checksum, which is a string in the library.
my ($build) =
  $session->query("RESET ALL; SET client_min_messages = log; SET debug_print_plan = on; $JOIN; RESET ALL")
  =~ /:custom_private\s+\("\\?(\d+)"/
  or die 'the plan names no build';
my $other_build = $build =~ tr/0-9/1-90/r;

$library =~ s/$build\0/$other_build\0/g or die "the library lacks the string $build";
install($library);

for my $mode (@parallel_modes)
{
	like(
		run_mode($mode),
		qr/ERROR:  the hashrel library has changed since this connection loaded it.*HINT:  Reconnect/s,
		"$mode->{name}: the client is told to reconnect");
}
like(run_mode($MODES[0]), qr/\A\d+ -?\d+\z/, 'a serial query still works');

$session->quit;
$session = Hashrel::Session->new($node);
is(run_mode($_), $before{ $_->{name} }, "$_->{name}: a new connection works") for @parallel_modes;

$session->quit;
$node->stop;
unlike(slurp_file($node->logfile), qr/PANIC|TRAP|by signal/, 'nothing crashed');
done_testing();
