-- Routing a join's keys through partition bounds, and when they are trusted.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE numbers AS
SELECT id, nullif(id % 20000, 7) AS k, nullif(id % 7, 3) AS v FROM generate_series(1, 30000) id;
CREATE TABLE by_range (LIKE numbers) PARTITION BY RANGE (k);
CREATE TABLE range_0 PARTITION OF by_range FOR VALUES FROM (MINVALUE) TO (5000);
CREATE TABLE range_1 PARTITION OF by_range FOR VALUES FROM (5000) TO (10000);
CREATE TABLE range_2 PARTITION OF by_range FOR VALUES FROM (11000) TO (MAXVALUE);
CREATE TABLE range_default PARTITION OF by_range DEFAULT;
CREATE TABLE by_list (LIKE numbers) PARTITION BY LIST (v);
CREATE TABLE list_0 PARTITION OF by_list FOR VALUES IN (0, 6);
CREATE TABLE list_1 PARTITION OF by_list FOR VALUES IN (1, NULL);
CREATE TABLE list_2 PARTITION OF by_list FOR VALUES IN (2, 4);
CREATE TABLE list_3 PARTITION OF by_list FOR VALUES IN (5);
CREATE TABLE by_pair (LIKE numbers) PARTITION BY RANGE (v, k);
CREATE TABLE pair_0 PARTITION OF by_pair FOR VALUES FROM (0, MINVALUE) TO (1, 100);
CREATE TABLE pair_1 PARTITION OF by_pair FOR VALUES FROM (1, 100) TO (4, 100);
CREATE TABLE pair_2 PARTITION OF by_pair FOR VALUES FROM (4, 100) TO (9, 0);
CREATE TABLE pair_default PARTITION OF by_pair DEFAULT;
INSERT INTO by_range TABLE numbers;
INSERT INTO by_list TABLE numbers;
INSERT INTO by_pair TABLE numbers;
CREATE TABLE wanted (k int8, v int);
ANALYZE by_range, by_list, by_pair;

-- A right join builds before it reads anything.  Stock may be given a condition
-- that means the same, but that it can hash.
CREATE FUNCTION verify_reach(stream text, condition text, keys text, hashable text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  query text := 'SELECT count(*), sum(s.id) FROM ' || stream || ' s RIGHT JOIN wanted b ON ';
BEGIN
  TRUNCATE wanted;
  EXECUTE 'INSERT INTO wanted ' || keys;
  ANALYZE wanted;
  RETURN verify_against(query || condition, query || coalesce(hashable, condition)) ||
    (SELECT ' reads ' || string_agg(node->>'Relation Name', ', ' ORDER BY node->>'Relation Name')
     FROM nodes() node
     WHERE node->>'Parent Relationship' = 'Member' AND (node->'Actual Loops')::int > 0);
END $$;

-- With too many keys to route each, their range decides.
SET cpu_operator_cost = 0.02;
SELECT first, last, verify_reach('by_range', 's.k = b.k',
  format('SELECT generate_series(%s, %s)', first, last))
FROM (VALUES (0, 4999), (1, 5000), (5000, 9999), (6000, 11000), (11000, 16000)) v (first, last);
SELECT verify_reach('by_range', 's.k = b.k',
  'SELECT generate_series(11000, 16000) UNION ALL SELECT 4294967296');
SELECT verify_reach('by_range', 's.k IS NOT DISTINCT FROM b.k',
  'SELECT nullif(generate_series(0, 4999), 9)', 'coalesce(s.k, -1) = coalesce(b.k, -1)');
SELECT first, last, verify_reach('by_list', 's.v = b.v AND s.k = b.k',
  format('SELECT n, %s + n %% (%s - %1$s + 1) FROM generate_series(1, 6000) n', first, last))
FROM (VALUES (1, 2), (3, 5), (6, 9)) v (first, last);
RESET cpu_operator_cost;

-- Both columns of a partition key, its first, and only its second.
SELECT verify_reach('by_pair', 's.v = b.v AND s.k = b.k', 'VALUES (99, 1), (102, 4)');
SELECT v, verify_reach('by_pair', 's.v = b.v', format('VALUES (0, %s)', v))
FROM unnest('{0, 1, 2, 5}'::int[]) v;
SELECT verify_reach('by_pair', 's.k = b.k', 'VALUES (99)');

-- One table twice, with another column as the key; partitions named directly.
SELECT verify_reach('(SELECT id, k FROM by_range UNION ALL SELECT k, id FROM by_range)',
  's.k = b.k', 'VALUES (25001)');
SELECT verify_reach('(TABLE range_0 UNION ALL TABLE range_2)', 's.k = b.k', 'VALUES (5)');

-- An open cursor has the rows of its snapshot, wherever they are put later.
TRUNCATE wanted;
INSERT INTO wanted VALUES (5), (10500);
\set join 'SELECT count(*), sum(s.id) FROM by_range s JOIN wanted USING (k)'
SELECT verify(:'join', 'Partitions Skipped');
:join;
BEGIN;
DECLARE moved CURSOR FOR :join;
ALTER TABLE by_range DETACH PARTITION range_0;
DELETE FROM range_0 WHERE k < 10;
ALTER TABLE by_range ATTACH PARTITION range_0 FOR VALUES FROM (10) TO (5000);
FETCH ALL FROM moved;
ROLLBACK;

-- The same if the leaf's own bounds admit the keys, but its new ancestor's do not.
CREATE TABLE other (LIKE numbers) PARTITION BY RANGE (k);
CREATE TABLE other_0 PARTITION OF other FOR VALUES FROM (10) TO (5000) PARTITION BY RANGE (k);
BEGIN;
DECLARE moved CURSOR FOR :join;
ALTER TABLE by_range DETACH PARTITION range_0;
DELETE FROM range_0 WHERE k < 10;
ALTER TABLE other_0 ATTACH PARTITION range_0 FOR VALUES FROM (0) TO (5000);
FETCH ALL FROM moved;
ROLLBACK;

-- And if a new sibling takes the keys from the default partition.
BEGIN;
DECLARE moved CURSOR FOR :join;
DELETE FROM range_default WHERE k = 10500;
CREATE TABLE range_new (LIKE numbers);
ALTER TABLE by_range ATTACH PARTITION range_new FOR VALUES FROM (10500) TO (10501);
FETCH ALL FROM moved;
ROLLBACK;
