-- The adaptive join: built keys are looked up in an index if they are few.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE item AS
SELECT g AS id, g / 4 AS quad, g % 2 AS parity, 'code ' || g AS code, g * 0.5 AS half,
       CASE WHEN g % 10 = 0 THEN g END AS rare, g % 7 AS v
FROM generate_series(1, 40000) g;
CREATE UNIQUE INDEX item_id ON item (id);
CREATE INDEX item_quad ON item (quad DESC);
CREATE INDEX item_code ON item (code);
CREATE INDEX item_half ON item (half);
CREATE INDEX item_rare ON item (rare) WHERE rare IS NOT NULL;
CREATE INDEX item_parity_v ON item (parity, v);
CREATE TABLE wanted AS
SELECT g AS id, nullif(g % 15 * 1000, 0) AS k, g % 3 AS v FROM generate_series(1, 20) g;
VACUUM ANALYZE item, wanted;
\set access '''Lookup Index'', ''Stream Access'', ''Index Lookups'''

-- Each distinct key is looked up once, where unmatched stream rows are dropped.
SELECT verify_join_types('item', 'wanted', 's.id = b.k', :access);

-- Other types, a descending index, and keys that are no prefix.
SELECT condition, verify('SELECT s.* FROM item s JOIN wanted b ON ' || condition, :access)
FROM unnest(ARRAY['s.quad = b.k', $$s.code = 'code ' || b.k$$, 's.half = round(b.k, b.v)',
                  's.quad = b.k AND s.v = b.v', 's.v = b.k',
                  's.id + 0 = b.k', 's.id IS NOT DISTINCT FROM b.k',
                  $$s.code = ('code ' || b.k) COLLATE "POSIX"$$]) condition;

-- A key that is too wide for the column must not find, or repeat, another's row.
SELECT verify('SELECT s.id FROM item s JOIN wanted b ON s.id = b.k + b.v * 4294967296',
              'Stream Access');

-- Many keys, or few with many rows, mean a scan.  Neighbours are cheap.
SELECT verify('SELECT s.code FROM item s JOIN large b ON s.id = b.id * 6', :access);
SELECT verify('SELECT s.code FROM item s JOIN wanted b ON s.parity = b.v', :access);
SELECT verify('SELECT s.code FROM item s JOIN small b ON s.id = b.id AND b.id <= 150', :access);

-- A semi join leaves a key once its rows have a match.
SELECT verify(format('SELECT * FROM wanted b WHERE %s (SELECT FROM item s
                      WHERE s.parity = b.v AND s.v = b.id AND %s)', test, condition),
              'Stream Access'),
       (scan_of('item')->'Actual Rows')::numeric < 500
FROM unnest(ARRAY['EXISTS', 'NOT EXISTS']) test,
     unnest(ARRAY['true', 's.id > 100', 's.id > b.id * 10']) condition;

-- The index alone will do for all-visible pages; changed ones are read.
CREATE FUNCTION heap_fetches(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  before bigint := pg_stat_get_xact_tuples_fetched('item_id'::regclass);
BEGIN
  EXECUTE query;
  RETURN pg_stat_get_xact_tuples_fetched('item_id'::regclass) - before;
END $$;
\set covered 'SELECT s.id FROM item s JOIN wanted b ON s.id = b.k'
SELECT verify(:'covered', 'Stream Access'), heap_fetches(:'covered') < 14;
SET enable_indexonlyscan = off;
SELECT heap_fetches(:'covered') >= 14;
RESET enable_indexonlyscan;
UPDATE item SET id = -id WHERE id = 1000;
UPDATE item SET v = 9 WHERE id = 2000;
DELETE FROM item WHERE id = 3000;
SELECT verify(:'covered', 'Stream Access');
SET enable_indexscan = off;
SELECT verify(:'covered', :access);
RESET enable_indexscan;

-- Keys pass through another join, and each rescan chooses anew.
SET join_collapse_limit = 1;
SELECT verify('SELECT s.code FROM item s JOIN small t ON s.v = t.id
               JOIN wanted b ON s.id = b.k', 'Stream Access');
RESET join_collapse_limit;
SELECT verify('SELECT (SELECT sum(s.v) FROM item s JOIN large b ON s.id = b.id * 6 AND b.id < n)
               FROM unnest(ARRAY[5, 6000, 0, 9]) n', 'Stream Access');

-- Each partition chooses for itself.
CREATE TABLE parted (id int, v int) PARTITION BY RANGE (v);
CREATE TABLE parted_large PARTITION OF parted FOR VALUES FROM (0) TO (9);
CREATE TABLE parted_tiny (v int, id int);
ALTER TABLE parted ATTACH PARTITION parted_tiny DEFAULT;
INSERT INTO parted SELECT id, v FROM item;
CREATE INDEX parted_id ON parted (id);
ANALYZE parted;
SELECT verify('SELECT s.* FROM parted s JOIN wanted b ON s.id = b.k',
              'Lookup Index', 'Stream Access');

-- The next partition searches for the same strings.
CREATE TABLE hashed (code text) PARTITION BY HASH (code);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT code FROM item WHERE id <= 15000;
CREATE INDEX ON hashed (code);
CREATE TABLE codes AS SELECT 'code ' || k AS code FROM wanted;
ANALYZE hashed, codes;
SELECT verify('SELECT s.* FROM hashed s JOIN codes b USING (code)', 'Stream Access');

-- By its own choice, the planner replaces a loop whose outer rows are a guess,
-- but not one whose rows are certain to be few or may not all be wanted.
RESET hashrel.force;
\set guess 'FROM large b JOIN item s ON s.id = b.id * 6 WHERE b.v + 0 < 9 AND b.id + 0 = b.id'
SELECT verify('SELECT s.code ' || :'guess' || ' AND b.id % 1000 = 1', 'Stream Access');
SELECT verify('SELECT s.code ' || :'guess', 'Stream Access');
SELECT planned('SELECT s.code ' || :'guess' || ' LIMIT 1');
SELECT verify('SELECT s.code FROM item b JOIN item s ON s.id = b.quad WHERE b.id = 77');

-- A partial index will do if the join implies its condition.
SET enable_mergejoin = off;
SELECT verify('SELECT s.code FROM large b JOIN item s ON s.rare = b.k
               WHERE b.id + 0 = b.id AND b.v + 0 = b.v', :access);
RESET enable_mergejoin;

-- A loop without an index is replaced too.
\set one_row 'FROM large b WHERE b.id + 0 = b.id AND b.v + 0 = b.v'
SELECT verify('SELECT l.* FROM (SELECT b.id, b.k ' || :'one_row' || ') l JOIN small s USING (k)');

-- Such a join takes its build side a memoryful at a time.
SET work_mem = '64kB';
CREATE TABLE padded (id int PRIMARY KEY, v int) WITH (fillfactor = 10);
INSERT INTO padded SELECT id, v FROM item;
VACUUM ANALYZE padded;
\set in_rounds '''Stream Access'', ''Spilled'', ''Within Budget'''
SELECT verify(format('SELECT b.code, s.v FROM item b %s JOIN padded s ON s.id = b.id + 9
                      WHERE b.id %% 10 = 0 AND b.v + 0 = b.v', type), :in_rounds),
       (top_join()->'Builds')::int > 1
FROM unnest(ARRAY['INNER', 'LEFT']) type;
-- If a memoryful is worth a scan, it spills instead, unless the table's
-- conditions may fail on the rows that no key asks for.
CREATE INDEX ON large (id);
SELECT verify('SELECT b.code, s.v FROM item b JOIN large s ON s.id = b.id * 37 % 7000
               WHERE b.id + 0 = b.id AND b.v + 0 = b.v' || condition, :in_rounds),
       (top_join()->'Builds')::int > 1
FROM unnest(ARRAY['', ' AND 7000 / (s.id - 7000) < 0']) condition;
-- Repeated keys and NULLs are worth nothing.
SELECT verify(format('SELECT b.code, s.v FROM item b LEFT JOIN large s ON s.id = %s
                      WHERE b.id + 0 = b.id AND b.v + 0 = b.v', key), 'Stream Access', 'Spilled')
FROM unnest(ARRAY['b.id / 39999', 'CASE WHEN b.id > 39990 THEN 7 END']) key;
RESET work_mem;

-- A loop over strings stays, if they are certain to be too few for a scan.
ALTER TABLE padded ADD code text UNIQUE;
UPDATE padded SET code = 'code ' || id;
CREATE TABLE some_items AS SELECT id, code FROM item WHERE id % 160 = 0;
VACUUM ANALYZE padded, some_items;
SELECT verify('SELECT s.v FROM some_items b JOIN padded s ON ' || condition, 'Stream Access')
FROM unnest(ARRAY['s.id = b.id', 's.code = b.code']) condition;
SELECT verify('SELECT s.v FROM unnest(ARRAY(SELECT code FROM some_items)) b (code)
               JOIN padded s USING (code)', 'Stream Access', 'Index Lookups');

-- So does one whose keys make no runtime filter, if a condition may fail.
CREATE TABLE tagged (tag jsonb PRIMARY KEY, v int);
INSERT INTO tagged SELECT to_jsonb(id), id FROM large;
ANALYZE tagged;
CREATE FUNCTION costly(int) RETURNS bool LANGUAGE plpgsql STABLE COST 1000 AS $$
BEGIN
  RETURN 1 / ($1 - 1) >= 0;
END $$;
SELECT verify('SELECT s.v FROM item b JOIN tagged s ON s.tag = to_jsonb(b.id + 1)
               WHERE b.id + 0 = b.id AND b.v + 0 = b.v' || condition)
FROM unnest(ARRAY['', ' AND costly(s.v)']) condition;

-- Participants share out the keys.
SET hashrel.force = on;
CALL prefer_parallel_plans();
SELECT verify_join_types('item', 'small', 's.id = b.k', 'Stream Access', 'Index Lookups');
