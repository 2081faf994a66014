# A segment that cannot be allocated is a clear error, not a crash.
#
# A limit on the size of files is the one way to refuse a segment that needs no
# privilege.  small_dev_shm.pl fills a real file system where it may.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Faults;
use Hashrel::Test;

plan skip_all => 'prlimit is not available'
  unless eval { run_log([ 'prlimit', '--pid', $$, '--fsize' ]) };

my $server = Hashrel::Faults->new;
my $victim = $server->victim;
my $query = 'SELECT max(f.note || d.name) FROM fact f JOIN dim d ON d.id = f.dim_id';

# The query's own segment fits in this.  The smallest that core adds does not.
my $limit = 896 * 1024;

# Workers inherit the postmaster's limit.
sub limit_files
{
	my ($bytes) = @_;

	system_or_bail('prlimit', '--pid', $_, "--fsize=$bytes:")
	  for $server->postmaster_pid, $victim->pid;
	return;
}

my %builders = (
	leader => "$PARALLEL; SET max_parallel_workers = 0",
	worker => $WORKER_ONLY);

for my $role (sort keys %builders)
{
	$server->configure($builders{$role});
	$server->plans_only_node($query, $role);
	limit_files($limit);
	my $error = $victim->attempt($query);
	limit_files('unlimited');

	like($error, qr/ERROR:  could not resize shared memory segment/, "$role: the query fails");
	like($error, qr/CONTEXT:  storing the rows of a parallel hashrel node/, "$role: the error names hashrel");
	like($error, qr/HINT:  .*work_mem/, "$role: the error gives a remedy");
	$server->recovers($role);
}

$server->stop;
done_testing();
