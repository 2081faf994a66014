# A server on which a node can be held in a chosen phase, and checked for
# leaks afterwards.
#
# gate() blocks the leader until the leader's gate is opened, and a worker
# until the workers' is.  Where a query calls it decides the phase, so no test
# depends on who is faster.
package Hashrel::Faults;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Nodes;
use Hashrel::Test;

our @EXPORT = qw($SERIAL $PARALLEL $WORKER_ONLY $SPILL @BARRIER_WAITS);

our $SERIAL = 'SET max_parallel_workers_per_gather = 0';
our $PARALLEL = 'SET max_parallel_workers_per_gather = 1';
our $SPILL = "SET work_mem = '64kB'; SET hash_mem_multiplier = 1";

# One worker without the leader would be no cheaper than a serial plan.
our $WORKER_ONLY = 'SET max_parallel_workers_per_gather = 2; '
  . 'SET max_parallel_workers = 1; SET parallel_leader_participation = off';

my %gated_build = (settings => $PARALLEL, query => "$JOIN WHERE gate(d.id)");
my %gated_stream = (
	settings => "$PARALLEL; $SPILL",
	query => q{SELECT max(f.note || d.name) FROM fact f
			   LEFT JOIN dim d ON d.id = f.dim_id WHERE gate(f.id)});

# The waits that start_until_barrier() can bring about.
our @BARRIER_WAITS = (
	{ role => 'leader', event => 'HashrelCollect', %gated_build },
	{ role => 'worker', event => 'HashrelCollect', %gated_build },
	{ role => 'leader', event => 'HashrelSeal', %gated_build },
	{ role => 'leader', event => 'HashrelPartition', %gated_stream },
	{ role => 'worker', event => 'HashrelPartition', %gated_stream });

my %gate_locks = (leader => 1, worker => 2);

my $schema = qq{
	CREATE EXTENSION pg_buffercache;

	CREATE FUNCTION gate(int) RETURNS bool STABLE PARALLEL SAFE COST 2
	LANGUAGE plpgsql AS \$\$
	BEGIN
		PERFORM pg_advisory_xact_lock_shared(
			CASE current_setting('test.leader')::int WHEN pg_backend_pid()
				THEN $gate_locks{leader} ELSE $gate_locks{worker} END);
		RETURN true;
	END \$\$};

my @suspended;

END { kill 'CONT', @suspended; }

# By default segments are files in the data directory, which no other server
# shares.  The options are more settings, more schema, a segment_folder, and a
# start routine to replace $node->start.
sub new
{
	my ($class, %options) = @_;

	require_extensions('pg_buffercache');
	my $node = new_server('main', 'dynamic_shared_memory_type = mmap',
		@{ $options{settings} // [] });
	$options{start} ? $options{start}->($node) : $node->start;
	create_tables($node);
	$node->safe_psql('postgres', join ';', $schema, $options{schema} // ());

	my $self = bless {
		node => $node,
		monitor => Hashrel::Session->new($node),
		segment_folder => $options{segment_folder} // 'pg_dynshmem'
	}, $class;
	$self->reconnect;
	$self->{idle_segments} = $self->count_segments;
	return $self;
}

# Gives the schema "plain" the tables of Hashrel::Nodes, and "gated" views of
# them that reach the gate after most of their rows.
sub create_gated_tables
{
	my ($self) = @_;

	# Lookups read only the first rows of "large".
	my %passes = (few => 'true', large => 'id <> 60 AND id < 12000 OR gate(id)');

	create_node_tables($self->node, 'plain');
	create_views($self->node, 'gated', 'plain',
		sub { $passes{ $_[0] } // "id < $_[1] * 2 / 3 OR gate(id)" });

	# PostgreSQL's statistics take a segment for good once they have many tables.
	$self->monitor->query('ANALYZE');
	$self->{idle_segments} = $self->count_segments;
	return;
}

# Starts a mode's query, and returns whether all its processes reach the gate.
sub hold_in_input
{
	my ($self, $mode) = @_;

	$self->close_gates;
	$self->victim->start(digest_of($mode->{query}));
	return $self->await('leader', 'advisory')
	  && (!$mode->{parallel} || $self->await('worker', 'advisory'));
}

sub node { return $_[0]->{node}; }

# The session that suffers the faults, and the one that looks on.
sub victim { return $_[0]->{victim}; }
sub monitor { return $_[0]->{monitor}; }

sub reconnect
{
	my ($self) = @_;

	$self->victim->quit if $self->victim;
	$self->{victim} = Hashrel::Session->new($self->node);

	# A session keeps one segment from its first parallel query on.
	$self->configure($PARALLEL);
	$self->victim->query($JOIN);
	return;
}

sub configure
{
	my ($self, @settings) = @_;
	my $pid = $self->victim->pid;

	$self->victim->query(join '; ', 'RESET ALL', "SET test.leader = $pid", @settings);
	return;
}

# For a query that will not finish, the plan is all that we can show.
sub plans_only_node
{
	my ($self, $query, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my $plan = $self->victim->query("EXPLAIN (COSTS OFF) $query");
	my $node =
	  $self->victim->query('SHOW max_parallel_workers_per_gather')
	  ? qr/Parallel $NODE/
	  : $NODE;

	ok($plan =~ $node && $plan !~ /Hash \w* ?Join|Merge|Nested Loop/,
		"$name: the node does every join")
	  or diag $plan;
	return $plan;
}

sub close_gates
{
	my ($self) = @_;

	$self->monitor->query("SELECT pg_advisory_lock($_)") for values %gate_locks;
	return;
}

sub open_gate
{
	my ($self, $role) = @_;

	$self->monitor->query("SELECT pg_advisory_unlock($gate_locks{$role})");
	return;
}

sub open_gates
{
	my ($self) = @_;

	$self->monitor->query('SELECT pg_advisory_unlock_all()');
	return;
}

# The process ID of the victim or its worker, if it is in that wait event.
sub waiter
{
	my ($self, $role, $event) = @_;
	my $column = $role eq 'leader' ? 'pid' : 'leader_pid';
	my $leader = $self->victim->pid;

	$event = 'Extension' if $event =~ /^Hashrel/ && $self->node->pg_version < 17;
	return $self->monitor->query(
		"SELECT pid FROM pg_stat_activity WHERE $column = $leader AND wait_event = '$event'");
}

# A leader that has failed does not answer until its suspended worker exits.
sub has_stopped
{
	my ($self) = @_;

	return !$self->victim->is_busy
	  || (@suspended && $self->waiter('leader', $self->worker_exit_event));
}

sub worker_exit_event
{
	return $_[0]->node->pg_version < 17 ? 'BgWorkerShutdown' : 'BgworkerShutdown';
}

# Returns false if the victim's statement ends first.
sub runs_until
{
	my ($self, $what, $condition) = @_;
	my $reached;

	wait_until($what, sub { ($reached = $condition->()) || $self->has_stopped });
	return $reached;
}

sub await
{
	my ($self, $role, $event) = @_;

	return $self->runs_until("the $role waits for $event",
		sub { $self->waiter($role, $event) });
}

sub suspend
{
	my ($self, $pid) = @_;

	push @suspended, $pid;
	kill 'STOP', $pid;
	return;
}

sub resume
{
	kill 'CONT', splice @suspended;
	return;
}

sub postmaster_pid
{
	my ($self) = @_;

	return (slurp_file($self->node->data_dir . '/postmaster.pid') =~ /^(\d+)/)[0];
}

# Returns whether the wait came about.  The caller must resume() the worker.
sub start_until_barrier
{
	my ($self, $wait) = @_;

	$self->close_gates;
	$self->victim->start($wait->{query});
	return 0 unless $self->await('leader', 'advisory') && $self->await('worker', 'advisory');

	# Sealing calls no SQL.  The leader, as the last to finish collecting, does
	# it and then waits for a worker that cannot wake up.
	if ($wait->{event} eq 'HashrelSeal')
	{
		$self->open_gate('worker');
		my $worker = $self->await('worker', 'HashrelCollect') or return 0;
		$self->suspend($worker);
	}
	$self->open_gate($wait->{role});
	return $self->await($wait->{role}, $wait->{event});
}

sub count_segments
{
	my ($self) = @_;

	return $self->monitor->query(
		"SELECT count(*) FROM pg_ls_dir('$self->{segment_folder}')");
}

# Unlike pg_ls_tmpdir(), this sees the folders of shared files too.
sub count_temporary_files
{
	my ($self) = @_;

	return $self->monitor->query(
		"SELECT count(*) FROM pg_ls_dir('base/pgsql_tmp', true, false)");
}

sub leftovers
{
	my ($self) = @_;

	return {
		segments => $self->count_segments - $self->{idle_segments},
		files => $self->count_temporary_files,
		pins => $self->monitor->query(
			q{SELECT coalesce(sum(pinning_backends), 0) FROM pg_buffercache
			  WHERE relfilenode >= 16384})
	};
}

# The victim stays connected, since its exit would clean up after it.
sub recovers
{
	my ($self, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	wait_until(
		'the workers and any old victim are gone',
		sub {
			$self->monitor->query(
				q{SELECT count(*) FROM pg_stat_activity
				  WHERE backend_type IN ('client backend', 'parallel worker')}) == 2;
		});
	$self->open_gates;
	is_deeply($self->leftovers, { segments => 0, files => 0, pins => 0 },
		"$name: nothing leaks");
	$self->configure($PARALLEL);
	is($self->victim->attempt($JOIN), $JOIN_RESULT, "$name: the next join works");
	return;
}

sub stop
{
	my ($self) = @_;

	$_->quit for $self->victim, $self->monitor;
	$self->node->stop;
	is_deeply(
		[ slurp_file($self->node->logfile) =~ /^.*(?:WARNING|PANIC|TRAP|by signal).*$/mg ],
		[], 'the log has no warning and no crash');
	return;
}

1;
