-- Correlated subqueries in parallel workers, and hashed ones in batches.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE INDEX ON small (k, id);
CREATE TEMP TABLE private AS TABLE small;
CREATE FUNCTION in_leader(int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $$
BEGIN
  RETURN $1;
END $$;

-- Without a leader that takes part, whatever is below a Gather runs in workers.
CALL prefer_parallel_plans();
SET parallel_leader_participation = off;
CREATE FUNCTION verify_place(query text) RETURNS text LANGUAGE sql AS $$
  SELECT split_part(verify(query), ' [', 1) || CASE
    WHEN EXISTS (SELECT FROM nodes() node WHERE (node->'Workers Launched')::int > 0
                 AND node @? '$.Plans[*] ? (@."Parent Relationship" == "Outer")
                              .** ? (@."Parent Relationship" == "SubPlan")')
    THEN ', in workers' ELSE ', in the leader' END
$$;

SELECT test, verify_place(format('SELECT id FROM large l WHERE v = 0 OR %s', test)) FROM unnest(ARRAY[
  'EXISTS (SELECT FROM small WHERE k = l.k)',
  'NOT EXISTS (SELECT FROM small WHERE k = l.k AND id > l.v * 40)',
  'v IN (SELECT v FROM small WHERE k = l.k)',
  '(SELECT max(id) FROM small WHERE k = l.k) > 100',
  'EXISTS (SELECT FROM small s WHERE k = l.k AND id > (SELECT avg(id) FROM small WHERE k = s.k) + l.v)',
  -- Each of these needs something that only the leader has.
  'EXISTS (SELECT FROM private WHERE k = l.k)',
  'EXISTS (SELECT FROM (SELECT * FROM private OFFSET 0) p WHERE k = l.k)',
  'EXISTS (SELECT FROM small WHERE k = l.k AND in_leader(id) > 9)',
  'EXISTS (WITH c AS MATERIALIZED (TABLE small) SELECT FROM c WHERE k = l.k)',
  'EXISTS (SELECT FROM small WHERE k = l.k AND random() < 2)']) test;

-- The select list, an aggregate's argument, and a condition on two tables.
SELECT verify_place(query) FROM unnest(ARRAY[
  'SELECT id, CASE WHEN v > 1 THEN k IN (SELECT k FROM small WHERE v = l.v) END FROM large l',
  'SELECT v, sum((SELECT count(*) FROM small WHERE k = l.k)) FROM large l GROUP BY v',
  'SELECT a.id FROM large a JOIN large b USING (id) WHERE a.v = 0 OR EXISTS (SELECT FROM small WHERE k = b.k)'
]) query;

-- The plan's top node is removed in the end.
SELECT verify_place('SELECT sum((SELECT n FROM (SELECT count(*) AS n FROM small WHERE k = l.k) s)) FROM large l');

-- Core must still know the copies of a subquery for the same expression.
-- The total is left out: before 18 its HAVING sees whichever row came first.
SELECT verify_place(replace(query, '?', '(SELECT v FROM small WHERE k = l.k AND id = l.k - 350)'))
FROM unnest(ARRAY[
  'SELECT ?, count(*) FROM large l GROUP BY 1 ORDER BY 1',
  'SELECT ?, count(*) FROM large l GROUP BY ROLLUP (1) HAVING ? > 0 AND count(*) < 6000',
  'SELECT DISTINCT ? FROM large l ORDER BY 1',
  'SELECT DISTINCT ON (?) id FROM large l ORDER BY ?, id',
  'SELECT id, rank() OVER (PARTITION BY ? ORDER BY id) FROM large l',
  'SELECT id FROM large l ORDER BY ?']) query;

-- Workers would run ahead of a LIMIT, and be started for each outer row.
SELECT verify_place(query) FROM unnest(ARRAY[
  'SELECT (SELECT count(*) < 2 FROM small WHERE id = l.id) FROM large l LIMIT 300',
  'SELECT n, (SELECT sum((SELECT n + count(*) FROM small WHERE k = l.k)) FROM large l) FROM generate_series(1, 2) n'
]) query;

-- After a sort, core computes the select list only for the rows and groups
-- that are read.  This subquery has a second row for others.
SET enable_hashagg = off;
SELECT verify_place(replace(query, '?', '(SELECT v FROM small WHERE k = l.k)'))
FROM unnest(ARRAY[
  'SELECT id, ? FROM large l ORDER BY id LIMIT 340',
  'SELECT * FROM (SELECT id, ? FROM large l ORDER BY id) s LIMIT 340',
  'SELECT k, sum(?) FROM large l GROUP BY k ORDER BY k LIMIT 340']) query;
RESET enable_hashagg;

-- What the sort needs is computed for all of them.
SELECT verify_place(replace(query, '?', '(SELECT count(*) FROM small WHERE k = l.k)'))
FROM unnest(ARRAY[
  'SELECT id, ? FROM large l ORDER BY 2, 1 LIMIT 5',
  'SELECT k, sum(?) FROM large l GROUP BY k ORDER BY count(*), k LIMIT 5',
  'SELECT sum(?) FROM large l LIMIT 1']) query;

-- A second row is an error there too.
SELECT sum((SELECT id FROM small WHERE k = l.k)) FROM large l;

-- By cost, so few rows are left alone.
SET hashrel.force = off;
SELECT verify_place('SELECT id, (SELECT count(*) FROM small WHERE k = l.k) FROM large l');
SET hashrel.force = on;

-- A list that core hashes is read in batches.
SET max_parallel_workers_per_gather = 0;
CREATE FUNCTION verify_input(query text) RETURNS text LANGUAGE sql AS $$
  SELECT verify(query) || ', BatchInput loops: ' || coalesce(
    (SELECT node->>'Actual Loops' FROM nodes() node
     WHERE node->>'Custom Plan Provider' = 'BatchInput'), 'none')
$$;
SELECT verify_input(query) FROM unnest(ARRAY[
  'SELECT id, k IN (SELECT k FROM large WHERE v = 3) AS r FROM small',
  'SELECT id FROM small s WHERE v = 0 OR EXISTS (SELECT FROM large WHERE k = s.k AND id < 900)',
  'SELECT id, k IN (SELECT k FROM large WHERE 6 / (v + 1) = 3) AS r FROM small'
]) query;
