-- hashrel_explain(): a row for each join of the plan, wherever it is.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS hashrel;
CREATE SCHEMA inspect_joins;
SET search_path = inspect_joins, public;
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/explained.sql
SET max_parallel_workers_per_gather = 0;
SET hashrel.force = on;

CREATE TABLE a AS SELECT i AS k FROM generate_series(1, 3000) i;
CREATE TABLE b AS SELECT i AS k FROM generate_series(1, 300) i;
CREATE TABLE "C c" AS SELECT i AS k FROM generate_series(1, 30) i;
CREATE TABLE p (k int) PARTITION BY RANGE (k);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (1000);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (1000) TO (4000) PARTITION BY HASH (k);
CREATE TABLE p21 PARTITION OF p2 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE p22 PARTITION OF p2 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO p SELECT k FROM a;
ANALYZE a, b, "C c", p;

CREATE FUNCTION joins(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT concat_ws(' | ', relations, join_type, taken, left(reason, 20))
  FROM explained_joins(query)
$$;

SELECT joins('SELECT * FROM a');
SELECT joins('SELECT * FROM a x LEFT JOIN "C c" USING (k)');
SELECT joins('SELECT * FROM a FULL JOIN b USING (k)');
SELECT joins('SELECT * FROM a WHERE NOT EXISTS (SELECT FROM b WHERE b.k = a.k)');

-- Subqueries, CTEs and subplans.
SELECT joins('SELECT * FROM (SELECT k FROM a JOIN b USING (k) OFFSET 0) s
              JOIN "C c" c ON c.k <> s.k');
SELECT joins('WITH w AS MATERIALIZED (SELECT a.k FROM a, b WHERE a.k <> b.k)
              SELECT (SELECT count(*) FROM b x JOIN b y USING (k)) FROM a JOIN w USING (k)');
SELECT joins('SELECT * FROM (SELECT k FROM a UNION ALL SELECT k FROM b GROUP BY k) u, b x
              WHERE u.k <> x.k');

-- A NOT IN's list keeps its joins when it becomes a build side.
SELECT joins('SELECT * FROM a WHERE k NOT IN (SELECT x.k FROM b x, b y WHERE x.k <> y.k)');

-- Two joins above the same scans keep their own reasons.
SET hashrel.force = off;
SET hashrel.broadcast_threshold = 0;
SELECT joins('SELECT * FROM (SELECT k FROM a JOIN b USING (k) OFFSET 0) s
              FULL JOIN (SELECT 1 AS k WHERE false) nothing ON true');

-- Partitions are named only if they are joined one by one.
SELECT joins('SELECT * FROM p JOIN b USING (k)');
SELECT joins('SELECT (SELECT count(*) FROM p JOIN b USING (k)) FROM a');
SET enable_partitionwise_join = on;
SELECT joins('SELECT * FROM p x JOIN p y USING (k)');

-- GEQO frees the join relations that it tries.
SET geqo_threshold = 2;
SELECT count(*), count(*) FILTER (WHERE setting = 'hashrel.broadcast_threshold')
FROM explained_joins('SELECT * FROM a JOIN b USING (k) JOIN a x USING (k)
                      JOIN b y USING (k) JOIN "C c" USING (k)');
RESET geqo_threshold;

-- Functions that the planner evaluates plan joins of their own, and may fail.
CREATE FUNCTION nested() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  PERFORM hashrel_explain('SELECT * FROM a, b');
  BEGIN
    PERFORM hashrel_explain('SELECT 1 / 0 FROM a, b');
  EXCEPTION WHEN division_by_zero THEN
  END;
  RETURN (SELECT count(*) FROM a JOIN b USING (k));
END $$;
SELECT joins('SELECT * FROM a JOIN b USING (k) WHERE a.k < nested()');
ROLLBACK;
