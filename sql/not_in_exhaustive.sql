-- NOT IN for every small list and every probe made of 1, 2 and NULL.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- Only the first "width" columns of a row are compared.
CREATE TABLE probes AS
SELECT width, id, nullif(id % 3, 0) AS a, nullif(id / 3 % 3, 0) AS b, nullif(id / 9, 0) AS c
FROM generate_series(1, 3) width, generate_series(0, (3 ^ width)::int - 1) id;

-- All sets of rows of one and two columns, and of up to three rows of three.
CREATE TABLE lists AS
WITH RECURSIVE sets (width, members) AS (
  SELECT generate_series(1, 3), '{}'::int[]
  UNION ALL
  SELECT width, members || id FROM sets JOIN probes USING (width)
  WHERE id > ALL (members) AND (width < 3 OR cardinality(members) < 3))
SELECT row_number() OVER (ORDER BY width, members)::int AS list, * FROM sets;
CREATE TABLE items AS
SELECT list, a, b, c FROM lists JOIN probes USING (width) WHERE id = ANY (members);
CREATE INDEX ON items (list);
CREATE TABLE pairs AS SELECT list, probes.* FROM lists JOIN probes USING (width);

-- Rows that match only a probe of NULLs, to make any list too large for memory.
CREATE TABLE padding AS SELECT n, n * 1000 AS a, n * 1000 AS b, n * 1000 AS c
FROM generate_series(1, 12000) n;
ANALYZE probes, lists, items, pairs, padding;
SELECT width, count(*) FROM lists GROUP BY width ORDER BY width;

CREATE FUNCTION compared(width int) RETURNS text LANGUAGE sql RETURN left('a, b, c', 3 * width - 2);

-- All lists in one join, by correlation.
CREATE VIEW correlated AS
SELECT width, format('SELECT list, id FROM pairs WHERE width = %s AND (%2$s) NOT IN
  (SELECT %2$s FROM items WHERE list = pairs.list)', width, compared(width)) AS query
FROM generate_series(1, 3) width;

-- Stock's answers, computed once.
SET hashrel.enabled = off;
CREATE TABLE passing (list int, id int);
DO $$
DECLARE
  query text;
BEGIN
  FOR query IN SELECT correlated.query FROM correlated LOOP
    EXECUTE 'INSERT INTO passing ' || query;
  END LOOP;
END $$;
CREATE INDEX ON passing (list);
ANALYZE passing;
RESET hashrel.enabled;
CREATE VIEW all_at_once AS
SELECT width, verify_against(query,
  'SELECT list, id FROM passing JOIN lists USING (list) WHERE width = ' || width, 'Spilled')
FROM correlated;

-- One join for each list of up to "longest" rows.  The last is described.
CREATE FUNCTION one_by_one(columns int, longest int, padding_rows int DEFAULT 0)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  each_list int;
  query text;
  ours int[];
  stock int[];
  agreed int := 0;
BEGIN
  FOR each_list IN
    SELECT list FROM lists WHERE width = columns AND cardinality(members) <= longest
    ORDER BY list
  LOOP
    query := format('SELECT array_agg(id ORDER BY id) FROM probes WHERE width = %s AND (%2$s) NOT IN
      (SELECT %2$s FROM items WHERE list = %3$s
       UNION ALL SELECT %2$s FROM padding WHERE %4$s > 0 AND n <= %4$s)',
      columns, compared(columns), each_list, padding_rows);
    EXECUTE query INTO ours;

    -- Probe 0 is the one of NULLs.
    SELECT array_agg(id ORDER BY id) INTO stock FROM passing
    WHERE list = each_list AND NOT (padding_rows > 0 AND id = 0);
    IF ours IS DISTINCT FROM stock THEN
      RETURN format('WRONG: %s, stock has %s: %s', ours, stock, query);
    END IF;
    agreed := agreed + 1;
  END LOOP;
  RETURN format('lists as stock: %s %s', agreed, executed(query, 'Spilled'));
END $$;

-- Serial.
SET work_mem = '32MB';
TABLE all_at_once;
SELECT one_by_one(1, 3);
SELECT one_by_one(2, 9);
SELECT one_by_one(3, 2);

-- Spilled.
SET work_mem = '64kB';
TABLE all_at_once;
SELECT one_by_one(1, 3, padding_rows => 12000);
SELECT one_by_one(2, 2, padding_rows => 4000);
SELECT one_by_one(3, 1, padding_rows => 4000);

-- Parallel and spilled.  It takes dear tuples to share out so few.
CALL prefer_parallel_plans();
SET cpu_tuple_cost = 100;
SET max_parallel_workers_per_gather = 1;
TABLE all_at_once;

-- Parallel.  Most lists go without workers, which are slow to start.
SET work_mem = '32MB';
TABLE all_at_once;
SELECT one_by_one(1, 3);
SELECT one_by_one(2, 1);
SET max_parallel_workers = 0;
SELECT one_by_one(2, 9);
SELECT one_by_one(3, 2);
