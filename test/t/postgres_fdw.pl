# A join that postgres_fdw pushes down runs the node on each shard.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use Test::More;

use Hashrel::Test;

require_extensions('postgres_fdw');

my $coordinator = new_server('coordinator', 'enable_partitionwise_join = on');
$coordinator->start;
create_tables($coordinator);

my $session = Hashrel::Session->new($coordinator);
$session->query(
	q{
	CREATE EXTENSION postgres_fdw;
	CREATE TABLE sharded_fact (LIKE fact) PARTITION BY HASH (dim_id);
	CREATE TABLE sharded_dim (LIKE dim) PARTITION BY HASH (id)});

my @shards = map {
	new_server(
		"shard$_",
		"session_preload_libraries = 'hashrel, auto_explain'",
		'hashrel.force = off',
		'auto_explain.log_min_duration = 0',
		'auto_explain.log_analyze = on')
} 0, 1;

while (my ($n, $shard) = each @shards)
{
	my ($host, $port) = ($shard->host, $shard->port);

	$shard->start;
	$shard->safe_psql(
		'postgres', qq{
		CREATE TABLE fact$n (id int, dim_id int, note text);
		CREATE TABLE dim$n (id int, name text)});
	$session->query(
		qq{
		CREATE SERVER shard$n FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
			host '$host', port '$port', dbname 'postgres',
			batch_size '1000', use_remote_estimate 'on');
		CREATE USER MAPPING FOR CURRENT_USER SERVER shard$n;
		CREATE FOREIGN TABLE fact$n PARTITION OF sharded_fact
			FOR VALUES WITH (MODULUS 2, REMAINDER $n) SERVER shard$n;
		CREATE FOREIGN TABLE dim$n PARTITION OF sharded_dim
			FOR VALUES WITH (MODULUS 2, REMAINDER $n) SERVER shard$n});
}

$session->query(
	q{
	SET hashrel.force = off;
	INSERT INTO sharded_fact SELECT * FROM fact;
	INSERT INTO sharded_dim SELECT * FROM dim});
$_->safe_psql('postgres', 'ANALYZE') for @shards;

my $local = q{
	SELECT count(*), sum(hashtext(f.note || d.name))
	FROM fact f JOIN dim d ON d.id = f.dim_id WHERE d.id <= 1500};
my $sharded = $local =~ s/\b(fact|dim)\b/sharded_$1/gr;
my $plan = $session->query("EXPLAIN (COSTS OFF) $sharded");
my @offsets = map { -s $_->logfile } @shards;

is($session->query($sharded), stock_result($session, $local), 'the rows are right');

while (my ($n, $shard) = each @shards)
{
	like($plan, qr/Relations: \(fact$n \w+\) INNER JOIN \(dim$n \w+\)/,
		"shard $n is sent its join");
	like(
		slurp_file($shard->logfile, $offsets[$n]),
		qr/Query Text: DECLARE .*$NODE[^\n]*actual time=\S+ rows=[1-9]/s,
		"shard $n runs the node");
}

$session->quit;
$_->stop for $coordinator, @shards;
done_testing();
