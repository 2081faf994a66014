-- A relation that is large enough for all participants to index it.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- "n" is a permutation, so that each chunk of records has keys of all regions.
CREATE UNLOGGED TABLE built AS
SELECT id, nullif(id * 7919 % 70001, 5) AS n, nullif(id % 11, 0) AS v,
  repeat('x', id % 20) || id AS t
FROM generate_series(1, 70000) id;
CREATE UNLOGGED TABLE streamed AS
SELECT id, id * 3 % 80000 AS n FROM generate_series(1, 30000) id;
ANALYZE built, streamed;

-- Make the planner take the smaller table for the larger.
UPDATE pg_class SET reltuples = 1e7 WHERE oid = 'streamed'::regclass;

CALL prefer_parallel_plans();
SET max_parallel_workers_per_gather = 3;
SET work_mem = '32MB';

CREATE FUNCTION verify_seal(key text, payload text DEFAULT 'b.v')
RETURNS text LANGUAGE sql AS $$
  SELECT verify(format('SELECT count(*), count(s.id) AS matches,
      sum(hashint4(coalesce(s.id, 0) + coalesce(%s, 0)))
    FROM streamed s FULL JOIN built b ON (%s) = (%s)',
    payload, replace(key, '?', 's.n'), replace(key, '?', 'b.n')),
    'Build Side', 'Hashed Relation', 'Unique Keys')
$$;

SELECT key, verify_seal(key) FROM unnest(ARRAY[
  '?', '? * 5', '? / 3', '? / 3 * 7',
  '? * 1000003::int8', '? / 3 * 1000003::int8',
  '? / 300, ? % 300', '?::text', '(? / 3)::text']) key;

-- Entries that refer to records, which are moved while they are sorted.
SELECT verify_seal('?', 'hashtext(b.t) / 2');

-- The Bloom filter lets every match through.
CREATE UNLOGGED TABLE wide_built AS SELECT n * 1000003::int8 AS n FROM built;
CREATE UNLOGGED TABLE wide_streamed AS
SELECT n * 1000003::int8 AS n FROM generate_series(1, 200000) n;
ANALYZE wide_built, wide_streamed;
SELECT verify($$SELECT count(*) FROM wide_streamed JOIN wide_built USING (n)$$,
  'Build Side', 'Hashed Relation', 'Filtered');

-- Unmatched rows are shared out under a right anti join or a sort, and emitted
-- by one participant otherwise.
SELECT verify($$SELECT b.id FROM built b
  WHERE NOT EXISTS (SELECT FROM streamed s WHERE s.n = b.n)$$);
SELECT verify($$SELECT b.id, s.id AS s_id FROM built b LEFT JOIN streamed s USING (n)
  ORDER BY 1$$);
SELECT verify($$SELECT b.id, s.id AS s_id FROM built b LEFT JOIN streamed s USING (n)$$);
SELECT verify($$SELECT count(*) FROM (SELECT b.id FROM built b
  WHERE NOT EXISTS (SELECT FROM streamed s WHERE s.n = b.n) LIMIT 10) few$$);
