-- Partitioned tables: one build, and partitions that are not read.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- One partition has its columns in another order, and one a dropped column.
CREATE TABLE by_range (id int, k int, v int) PARTITION BY RANGE (k);
CREATE TABLE range_0 PARTITION OF by_range FOR VALUES FROM (0) TO (100);
CREATE TABLE range_1 (v int, k int, id int);
CREATE TABLE range_2 (doomed text, id int, v int, k int);
ALTER TABLE range_2 DROP doomed;
ALTER TABLE by_range ATTACH PARTITION range_1 FOR VALUES FROM (100) TO (400);
ALTER TABLE by_range ATTACH PARTITION range_2 FOR VALUES FROM (400) TO (450);
CREATE TABLE range_default PARTITION OF by_range DEFAULT;

CREATE TABLE by_list (id int, k text, v int) PARTITION BY LIST (k);
CREATE TABLE list_0 PARTITION OF by_list FOR VALUES IN ('1', '2');
CREATE TABLE list_1 PARTITION OF by_list FOR VALUES IN ('3', NULL);
CREATE TABLE list_default PARTITION OF by_list DEFAULT;

CREATE TABLE by_hash (id int, k int, v int) PARTITION BY HASH (k);
CREATE TABLE hash_0 PARTITION OF by_hash FOR VALUES WITH (MODULUS 3, REMAINDER 0);
CREATE TABLE hash_1 PARTITION OF by_hash FOR VALUES WITH (MODULUS 3, REMAINDER 1);
CREATE TABLE hash_2 PARTITION OF by_hash FOR VALUES WITH (MODULUS 3, REMAINDER 2)
PARTITION BY RANGE (v);
CREATE TABLE hash_2_low PARTITION OF hash_2 FOR VALUES FROM (0) TO (3);
CREATE TABLE hash_2_high PARTITION OF hash_2 DEFAULT;

INSERT INTO by_range TABLE large;
INSERT INTO by_list TABLE large;
INSERT INTO by_hash TABLE large;
CREATE TABLE wanted (k int, t text, wide int8);
ANALYZE by_range, by_list, by_hash;

CREATE FUNCTION verify_reach(parent text, condition text, keys int8[]) RETURNS text
LANGUAGE sql AS $$
  TRUNCATE wanted;
  INSERT INTO wanted SELECT k % 1000000, k, k FROM unnest(keys) k;
  ANALYZE wanted;
  SELECT verify(format('SELECT s.* FROM %s s JOIN wanted b ON %s', parent, condition),
                'Partitions Skipped');
$$;
CREATE FUNCTION partitions_read() RETURNS text LANGUAGE sql RETURN (
  SELECT string_agg(node->>'Relation Name', ', ' ORDER BY node->>'Relation Name')
  FROM nodes() node
  WHERE node->>'Parent Relationship' = 'Member' AND (node->'Actual Loops')::int > 0);

SELECT verify_join_types('by_range', 'small', 's.k = b.k', 'Stream', 'Builds', 'Partitions Skipped');

-- Keys at the bounds, keys with a partition between them, and the default.
SELECT keys, verify_reach('by_range', 's.k = b.k', keys::int8[]), partitions_read()
FROM unnest(ARRAY['{99}', '{100,399}', '{0,400}', '{450}', '{1,NULL}']) keys;
SELECT keys, verify_reach('by_list', 's.k = b.t', keys::int8[]), partitions_read()
FROM unnest(ARRAY['{1}', '{2,3}', '{4}']) keys;
SELECT keys, verify_reach('by_hash', 's.k = b.k', keys::int8[]), partitions_read()
FROM unnest(ARRAY['{1}', '{2}', '{3}', '{1,2,3}']) keys;

-- A key of another width, a key of a lower level, and one that no level has.
SELECT verify_reach('by_hash', 's.k = b.wide', '{1}'), partitions_read();
SELECT verify_reach('by_range', 's.k = b.wide', '{1,5000000000000}');
SELECT verify_reach('by_hash', 's.v = b.k', '{1}'), partitions_read();
SELECT verify_reach('by_range', 's.id = b.k', '{1}'), partitions_read();

-- A NULL that matches NULL reaches the partition that holds them.
SELECT verify_reach('by_range', 's.k IS NOT DISTINCT FROM b.k', '{1,NULL}'), partitions_read();

-- Each rescan has its own keys, and core's own pruning still works.
SELECT verify($$SELECT n, (SELECT sum(s.id) FROM by_range s JOIN small b ON s.k = b.id + n
  AND b.id < 10) FROM unnest('{0,400,200}'::int[]) n$$, 'Builds'), partitions_read();
SELECT verify($$SELECT s.id FROM by_range s LEFT JOIN small b ON s.k = b.k
  WHERE s.k < (SELECT 50)$$), partitions_read();

-- A partitioned build side.
SELECT verify($$SELECT s.id AS s_id, b.* FROM large s JOIN by_range b
  ON s.id = b.id AND b.id % 10 = 0$$, 'Build Side');

-- A partitionwise join has a node for each pair of partitions.
SET enable_partitionwise_join = on;
SELECT verify($$SELECT s.id, b.v FROM by_range s LEFT JOIN by_range b
  ON s.k = b.k AND b.id <= 100$$);
RESET enable_partitionwise_join;

CALL prefer_parallel_plans();
SELECT verify_join_types('by_range', 'small', 's.k = b.k', 'Stream', 'Builds', 'Partitions Skipped');
