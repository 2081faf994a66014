# Each kind of node in each of its modes, for the tests that try them all.
#
# A mode has:
#   node      its name in EXPLAIN; "make lint" wants a mode for every node
#   query     with the columns k, which is unique, and v.  It leaves the schema
#             of its tables to search_path, and ORDER BY may be appended.
#   settings  what else it takes to get that mode
#   parallel  whether the node runs in workers
#   shows     the node's properties that prove the mode: a pattern or a minimum
#   declines  the places where the mode must not be used, and why
#   undefined the places where stock's rows depend on its plan, and why
package Hashrel::Nodes;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use JSON::PP;

our @EXPORT = qw(@MODES @TABLES create_node_tables create_views settings_of
  digest_of plan_nodes ran_in_mode run_for_nodes);

my $small_memory = "SET work_mem = '64kB'; SET hash_mem_multiplier = 1";
my $pivot = join ', ', map { "sum(amount) FILTER (WHERE day = $_)" } 0 .. 29;

my %spilled_join = (
	node => 'BroadcastHashJoin',
	query => 'SELECT f.id AS k, hashtext(f.note || d.note) AS v
			  FROM fact f LEFT JOIN dim d ON d.id = f.ref',
	settings => $small_memory,
	shows => { 'Hash Cond' => qr/ref/, 'Disk Usage' => 1 });

# These states are smaller than the rows that went into them.
my %spilled_groups = (
	node => 'BatchAggregate',
	query => 'SELECT note AS k, sum(id) AS v FROM fact GROUP BY note',
	settings => $small_memory,
	shows => { 'Group Key' => qr/note/, 'Disk Usage' => 1 });

# And these are far larger, so it is the rows that are set aside.
my %spilled_rows = (
	node => 'BatchAggregate',
	query => "SELECT ref AS k, hashtext(concat($pivot)) AS v FROM dim GROUP BY ref",
	settings => $small_memory,
	shows => { 'Group Key' => qr/ref/, 'Disk Usage' => 1 });

my %spilled_sort = (
	node => 'BatchSort',
	query => 'SELECT * FROM (SELECT id AS k, note AS v FROM dim ORDER BY ref, id OFFSET 9) sorted',
	settings => $small_memory,
	shows => { 'Sort Key' => qr/ref/, 'Disk Usage' => 1 },
	declines => { 'a cursor' => 'it may be read backward' });

my %window = (
	node => 'BatchWindow',
	query => 'SELECT id AS k, sum(amount) OVER (PARTITION BY day ORDER BY id) AS v FROM dim',
	shows => { 'Actual Rows' => 1 });

my %set_operation = (
	node => 'BatchSetOp',
	query => 'SELECT * FROM (SELECT id AS k, day AS v FROM dim EXCEPT SELECT ref, day FROM fact) rest',
	shows => { Command => qr/Except/, Groups => 1 });

my %range_join = (
	node => 'BroadcastHashJoin',
	query => 'SELECT f.id * 2000 + coalesce(d.id, 0) AS k, hashtext(d.note) AS v
			  FROM fact f LEFT JOIN dim d ON f.ref BETWEEN d.id AND d.id + d.day % 3',
	shows => { 'Range Cond' => qr/ref/, Ordered => 1 });

my %shared_broadcast = (
	node => 'BroadcastHashJoin',
	query => 'SELECT * FROM (
			  SELECT f.id AS k, d.day AS v FROM fact f LEFT JOIN dim d ON d.id = f.ref UNION ALL
			  SELECT -l.id, d.day FROM large l LEFT JOIN dim d ON d.id = l.ref) arms',
	settings => 'SET enable_parallel_append = off',
	shows => { 'Builds Reused' => 1 },
	declines => {
		'a LIMIT' => 'the second join is never reached',
		'a cursor' => 'a setting may change between fetches',
		'a portal' => 'a setting may change between fetches',
		'pruned partitions' => 'it needs one table'
	});

my $no_current_of = 'WHERE CURRENT OF needs the plain scan';
my %not_under_policy = ('a policy' => 'its counts would tell of hidden rows');
my %not_while_changing = ('a changing setting' => 'what it kept would be stale');
my %only_infallible_scans = (
	'a slow leader' => 'the condition could fail',
	'a slow worker' => 'the condition could fail',
	'pruned partitions' => 'it needs one table');

our @MODES = (
	{
		name => 'serial join',
		node => 'BroadcastHashJoin',
		query => 'SELECT f.id AS k, f.day + d.day AS v FROM fact f JOIN dim d ON d.id = f.ref',
		shows => { 'Hash Cond' => qr/ref/, 'Build Rows' => 1 }
	},
	{
		# From this size on, all participants share out the unmatched rows.
		name => 'parallel full join',
		node => 'BroadcastHashJoin',
		query => 'SELECT coalesce(a.id, -b.id) AS k, b.day AS v
				  FROM large a FULL JOIN large b ON a.id = b.ref',
		parallel => 1,
		shows => { 'Parallel Aware' => 1, 'Join Type' => qr/Full/, 'Build Rows' => 16384 }
	},
	{ name => 'spilled join', %spilled_join },
	{ name => 'parallel spilled join', %spilled_join, parallel => 1 },
	{ name => 'range join', %range_join },
	{
		name => 'parallel range join',
		%range_join,
		parallel => 1,
		declines => { 'a LIMIT' => 'workers would join rows that nobody fetches' }
	},
	{
		name => 'spilled range join',
		%range_join,
		settings => $small_memory,
		shows => { Ordered => 1, 'Disk Usage' => 1 }
	},
	{ name => 'shared broadcast', %shared_broadcast },
	{ name => 'parallel shared broadcast', %shared_broadcast, parallel => 1 },
	{
		name => 'lookups for a nested loop',
		node => 'BroadcastHashJoin',
		query => 'SELECT o.id AS k, l.day AS v FROM few o JOIN large l ON l.id = o.id',
		settings => 'SET random_page_cost = 1; SET enable_mergejoin = off',
		shows => { 'Replaces Loop' => 1, 'Index Lookups' => 1 },
		declines => \%not_under_policy
	},
	{
		name => 'NOT IN as a join',
		node => 'BroadcastHashJoin',
		query => 'SELECT id AS k, day AS v FROM fact WHERE ref NOT IN (SELECT ref FROM dim)',
		shows => { 'Join Type' => qr/Null-Aware Anti/ },
		declines => {
			'a cursor' => $no_current_of,
			'a portal' => $no_current_of,
			'a rechecked join' => 'the list must be read again for a changed row'
		}
	},
	{
		name => 'serial aggregate',
		node => 'BatchAggregate',
		query => 'SELECT ref AS k, sum(amount) AS v FROM dim GROUP BY ref',
		shows => { 'Group Key' => qr/ref/, Groups => 1 }
	},
	{
		name => 'parallel aggregate with DISTINCT',
		node => 'BatchAggregate',
		query => 'SELECT ref AS k, count(DISTINCT day) AS v FROM fact GROUP BY ref',
		parallel => 1,
		shows => { 'Parallel Aware' => 1, 'Group Key' => qr/ref/ },
		declines => { 'a LIMIT' => 'PostgreSQL reads only the first groups of the index' }
	},
	{ name => 'spilled groups', %spilled_groups },
	{ name => 'parallel spilled groups', %spilled_groups, parallel => 1 },
	{ name => 'spilled rows', %spilled_rows },
	{
		name => 'ROLLUP',
		node => 'BatchAggregate',
		query => 'SELECT coalesce(ref, -1) AS k, sum(amount) AS v FROM dim GROUP BY ROLLUP (ref)',
		shows => { 'Grouping Sets' => qr/ref/ }
	},
	{
		name => 'parallel percentiles',
		node => 'BatchAggregate',
		query => 'SELECT ref AS k, percentile_disc(0.5) WITHIN GROUP (ORDER BY id) AS v FROM dim GROUP BY ref',
		parallel => 1,
		shows => { 'Parallel Aware' => 1, 'Group Key' => qr/ref/ },
		declines => { 'a LIMIT' => 'PostgreSQL makes only the first groups' }
	},
	{ name => 'spilled sort', %spilled_sort },
	{ name => 'parallel spilled sort', %spilled_sort, parallel => 1 },
	{
		name => 'first rows of groups',
		node => 'BatchSort',
		query => 'SELECT * FROM (SELECT DISTINCT ON (ref) ref AS k, id AS v FROM dim ORDER BY ref, id DESC) latest',
		shows => { 'Group Key' => qr/ref/, 'Rows Removed by Limit' => 1 }
	},
	{ name => 'window', %window },
	{
		name => 'parallel window',
		%window,
		parallel => 1,
		declines => { 'a LIMIT' => 'workers would compute rows that nobody fetches' }
	},
	{ name => 'set operation', %set_operation },
	{ name => 'parallel set operation', %set_operation, parallel => 1 },
	{
		name => 'batched list',
		node => 'BatchInput',
		query => 'SELECT id AS k, ref IN (SELECT ref FROM fact WHERE day < 9) AS v FROM few',
		shows => { 'Actual Rows' => 1 },
		declines => \%not_while_changing
	},
	{
		name => 'cached subquery',
		node => 'SubqueryCache',
		query => 'SELECT id AS k, (SELECT count(*) FROM dim d WHERE d.ref > o.day * 50) AS v
				  FROM few o',
		shows => { 'Cache Key' => qr/day/, 'Cache Hits' => 1 },
		declines => { %not_under_policy, %not_while_changing }
	},
	{
		name => 'hashed scan',
		node => 'HashedRescan',
		query => 'SELECT id AS k, (SELECT max(note) FROM dim d WHERE d.ref = o.ref) AS v FROM few o',
		shows => { 'Hash Key' => qr/ref/, 'Hashed Searches' => 1 },
		declines => { %not_under_policy, %not_while_changing }
	},
	{
		name => 'subquery on a range',
		node => 'HashedRescan',
		query => 'SELECT id AS k, (SELECT count(*) FROM dim d
				  WHERE d.id BETWEEN o.ref * 6 AND o.ref * 6 + 20) AS v FROM few o',
		shows => { 'Range Cond' => qr/id/, 'Hashed Searches' => 1 },
		declines => { %not_under_policy, %not_while_changing }
	},
	{
		name => 'nearest row of an index',
		node => 'HashedRescan',
		query => 'SELECT id AS k, (SELECT ref FROM large l WHERE l.id <= o.ref ORDER BY l.id DESC LIMIT 1) AS v FROM few o',
		shows => { 'Nearest Rows' => 1, 'Hashed Searches' => 1 },
		declines => {
			%not_under_policy, %not_while_changing,
			'pruned partitions' => 'it needs one table',
			SERIALIZABLE => 'a scan would conflict with more writes'
		}
	},
	{
		# The list is too large for PostgreSQL to hash.
		name => 'spilled IN list',
		node => 'HashedRescan',
		query => 'SELECT id AS k, note IN (SELECT note FROM dim WHERE id > 45) AS v FROM few',
		settings => $small_memory,
		shows => { 'Hashed Searches' => 1, 'Disk Usage' => 1 },
		declines => \%not_while_changing
	},
	{
		name => 'hashed inner side of a loop',
		node => 'HashedRescan',
		query => 'SELECT o.id * 10000 + coalesce(d.id, 0) AS k, d.day AS v
				  FROM few o LEFT JOIN dim d ON d.ref = o.ref OR d.amount = o.amount',
		shows => { 'Parent Relationship' => qr/Inner/, 'Hashed Searches' => 1 },
		declines => \%not_while_changing
	},
	{
		name => 'all keys at once',
		node => 'HashedRescan',
		query => 'SELECT id AS k, (SELECT sum(day) FROM fact f WHERE f.ref = o.ref) AS v FROM few o',
		shows => { Plans => qr/Index Cond.*Group Key|Group Key.*Index Cond/s, 'Hashed Searches' => 1 },
		declines => {
			%not_under_policy, %not_while_changing, %only_infallible_scans,
			SERIALIZABLE => 'a scan would conflict with more writes'
		}
	},
	{
		# The subquery nodes count only the leader's work, which may be none.
		name => 'cached subquery in workers',
		node => 'SubqueryCache',
		query => 'SELECT id AS k, (SELECT count(*) FROM few o WHERE o.id > d.day) AS v FROM dim d',
		parallel => 1,
		shows => { 'Cache Key' => qr/day/ },
		declines => { %not_under_policy, 'a portal' => $no_current_of }
	},
	{
		name => 'hashed scan in workers',
		node => 'HashedRescan',
		query => 'SELECT id AS k, (SELECT day FROM few o WHERE o.ref = d.ref) AS v FROM dim d',
		parallel => 1,
		shows => { 'Hash Key' => qr/ref/ },
		declines => { %not_under_policy, 'a portal' => $no_current_of }
	},
	{
		name => 'batched list in workers',
		node => 'BatchInput',
		query => 'SELECT id AS k, day AS v FROM dim
				  WHERE day = 0 OR ref IN (SELECT ref FROM few WHERE day < 9)',
		parallel => 1,
		shows => { 'Actual Rows' => 1 },
		declines => { 'a portal' => $no_current_of },
		undefined => { 'a growing LIMIT' => "PostgreSQL's own parallel plan loses rows" }
	});

my %rows = (few => 90, dim => 1500, fact => 3000, large => 18000);
my %refs =
  (few => 'id * 3', dim => 'id % (ROWS / 3) * 3', fact => 'id * 7 % (ROWS * 2 / 3)', large => 'id * 3');
my %indexed = (fact => 'ref', large => 'id');

our @TABLES = sort keys %rows;

# All tables have the same columns, and "ref" has values that no "id" has.  The
# options are other numbers of "rows", and the bounds of "partitions" by "day".
sub create_node_tables
{
	my ($node, $schema, %options) = @_;
	my $sql = "CREATE SCHEMA $schema; GRANT USAGE ON SCHEMA $schema TO PUBLIC;
			   SET search_path = $schema;";

	for my $table (@TABLES)
	{
		my $rows = $options{rows}{$table} // $rows{$table};
		my $ref = $refs{$table} =~ s/ROWS/$rows/r;
		my $note = $table eq 'large' ? 'NULL' : 'repeat(md5(id::text), 4)';
		my @partitions = @{ $options{partitions} // [] };

		$sql .= "CREATE TABLE $table (id int, ref int, day int, amount numeric(10,2), note text)"
		  . (@partitions ? ' PARTITION BY RANGE (day);' : ';');
		$sql .= "CREATE TABLE ${table}_$_ PARTITION OF $table FOR VALUES $partitions[$_];"
		  for keys @partitions;

		# A Gather in a subquery would keep the subquery out of the workers.
		$sql .= "ALTER TABLE $_ SET (parallel_workers = 0);"
		  for $table ne 'few' ? () : @partitions ? map { "few_$_" } keys @partitions : 'few';
		$sql .= "INSERT INTO $table
				 SELECT id, $ref, id % 30, id / 7.0, $note FROM generate_series(1, $rows) id;";
		$sql .= "CREATE INDEX ON $table ($indexed{$table});" if $indexed{$table};
		$sql .= "VACUUM ANALYZE $table; GRANT SELECT ON $table TO PUBLIC;";
	}
	$node->safe_psql('postgres', $sql);
	return;
}

# A schema of views of another's tables.  $condition gives each one's WHERE.
sub create_views
{
	my ($node, $schema, $base, $condition) = @_;
	my $sql = "CREATE SCHEMA $schema;";

	$sql .= "CREATE VIEW $schema.$_ AS SELECT * FROM $base.$_ WHERE "
	  . $condition->($_, $rows{$_}) . ';'
	  for @TABLES;
	$node->safe_psql('postgres', $sql);
	return;
}

sub settings_of
{
	my ($mode, $schema) = @_;

	return join '; ', "SET search_path = $schema, public",
	  'SET max_parallel_workers_per_gather = ' . ($mode->{parallel} ? 2 : 0),
	  $mode->{settings} // ();
}

# One value that stands for a query's rows, in whatever order.
sub digest_of
{
	return "SELECT count(*) || ' ' || sum(hashtext(concat(k, ' ', v))) FROM ($_[0]) q";
}

# A plan's nodes as a list.  Each is told the workers of the Gather above it.
sub plan_nodes
{
	my ($plan, $workers) = @_;

	$plan->{Gathered} = $workers;
	return $plan,
	  map { plan_nodes($_, $plan->{'Workers Launched'} // $workers) } @{ $plan->{Plans} // [] };
}

sub run_for_nodes
{
	my ($session, $query) = @_;

	return plan_nodes(
		decode_json($session->query("EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) $query"))
		  ->[0]{Plan});
}

sub shows
{
	my ($value, $wanted) = @_;

	return 0 unless defined $value;
	return $value >= $wanted unless ref $wanted;
	return (ref $value ? encode_json($value) : $value) =~ $wanted;
}

# Did one of these nodes run in that mode?  A parallel one needs $workers.
sub ran_in_mode
{
	my ($mode, $nodes, $workers) = @_;
	my %wanted = (
		'Actual Loops' => 1,
		$mode->{parallel} ? (Gathered => $workers // 1) : (),
		%{ $mode->{shows} });

	return scalar grep {
		my $node = $_;

		($node->{'Custom Plan Provider'} // '') eq $mode->{node}
		  && !grep { !shows($node->{$_}, $wanted{$_}) } keys %wanted
	} @$nodes;
}

1;
