-- Joins with equal build sides attach to one relation.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE FUNCTION verify_arms(VARIADIC arms text[]) RETURNS text LANGUAGE sql AS $$
  SELECT verify(string_agg(format('SELECT s.id, b.v FROM large s %s', arm), ' UNION ALL '), 'Builds Reused')
  FROM unnest(arms) arm
$$;

SELECT verify_arms('JOIN small b ON s.k = b.k', 'LEFT JOIN small b ON s.id = b.k', 'JOIN small b ON s.k + 1 = b.k');
-- Each join has its own matches.  The first here keeps no rows without a key.
SELECT verify_arms('JOIN small b ON s.k = b.k', 'FULL JOIN small b ON s.k = b.k', 'RIGHT JOIN small b ON s.v = b.k');
SELECT verify_arms('JOIN small b ON s.k BETWEEN b.k AND b.k + 1', 'JOIN small b ON s.id BETWEEN b.k AND b.k + 1');

-- Other conditions, keys or columns, and a volatile condition.
SELECT verify_arms('JOIN small b ON s.k = b.k AND b.v < 2', 'JOIN small b ON s.k = b.k AND b.v < 3');
SELECT verify_arms('JOIN small b ON s.k = b.k AND b.id <> s.id', 'JOIN small b ON s.k = b.id AND b.k <> s.id');
SELECT verify_arms('JOIN small b ON s.k < b.k - 548', 'JOIN small b ON s.k <= b.k - 548');
SELECT verify_arms(arm, arm) FROM (VALUES ('JOIN (SELECT * FROM small WHERE random() < 2) b ON s.k = b.k')) v (arm);

-- A join whose stream is empty has built nothing to lend, nor has one that spilled.
SELECT verify_arms('LEFT JOIN small b ON s.k = b.k WHERE s.id % 7 > 7', 'LEFT JOIN small b ON s.k = b.k');
SET work_mem = '64kB';
SELECT verify(format('%1$s UNION ALL %1$s', 'SELECT s.id, s.k, s.v, b.k + b.v + b.id AS n FROM large s LEFT JOIN large b ON s.id = b.id'), 'Builds Reused', 'Spilled');
SET work_mem = '4MB';

-- In parallel, and by cost.
CALL prefer_parallel_plans();
SET enable_parallel_append = off;
SELECT verify(format('SELECT count(*), count(v) AS matched, sum(id) FROM (%1$s s.k UNION ALL %1$s s.id) arms',
  'SELECT s.id, b.v FROM large s FULL JOIN small b ON b.k ='), 'Shared Broadcast');
SET max_parallel_workers_per_gather = 0;
RESET hashrel.force;
SELECT verify_arms('JOIN small b ON s.k = b.k', 'JOIN small b ON s.id = b.k');
