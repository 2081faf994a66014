-- Aggregates that need their rows in order, and statistics.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/ordering.sql

CREATE FUNCTION verify_groups(calls text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT verify_order(format(template, calls), 'BatchAggregate') FROM unnest(ARRAY[
    'SELECT %s FROM items', 'SELECT g, %s FROM items GROUP BY g ORDER BY g',
    'SELECT word, k, %s FROM items GROUP BY word, k ORDER BY word, k',
    'SELECT %s FROM items WHERE id < 0']) template
$$;

SELECT verify_groups($$count(*), percentile_cont(0.5) WITHIN GROUP (ORDER BY half),
  percentile_cont('{0,NULL,0.33,1}'::float8[]) WITHIN GROUP (ORDER BY half),
  percentile_cont(0.3) WITHIN GROUP (ORDER BY span DESC), percentile_disc(0.9) WITHIN GROUP (ORDER BY word),
  mode() WITHIN GROUP (ORDER BY price) FILTER (WHERE id % 2 = 0)$$);
SELECT verify_groups($$string_agg(word, '-' ORDER BY at, id), array_agg(DISTINCT g),
  jsonb_agg(k ORDER BY id DESC) FILTER (WHERE half > 10), count(DISTINCT token), sum(half / 3 ORDER BY id)$$);

-- Variances of integers and numerics are exact, whatever the plan.
SELECT verify_groups('stddev(k), var_pop(big), stddev_pop(price), variance(id::int2), stddev_samp(big)');

-- Those of floats are stock's to the last bit, given the same order of rows.
SELECT verify($$SELECT g, stddev(half / 3) a, var_pop(half::float4) b, corr(half, k) c, covar_samp(id, price) d,
  regr_slope(k, half) e, regr_intercept(k, half) f, regr_r2(k, id) h FROM items GROUP BY g$$);
SELECT count(*) FROM ran('BatchAggregate');
CREATE TABLE odd (g int, x float8, n numeric(5, 1));
INSERT INTO odd VALUES (1, 'NaN', 'NaN'), (1, 1, 1), (2, 'Infinity', 2), (2, 1, 2), (3, 5, 5), (4, NULL, NULL);
SELECT verify_order('SELECT g, stddev(x), var_pop(x), corr(x, g), stddev(n), var_pop(n) FROM odd GROUP BY g ORDER BY g',
  'BatchAggregate');
SELECT verify_order('SELECT covar_pop(x, x) FROM (VALUES (1e200), (-1e200::float8)) v (x)');

-- Left to PostgreSQL.
SELECT calls, verify_order(format('SELECT %s FROM items', calls), 'BatchAggregate') FROM unnest(ARRAY[
  'rank(3) WITHIN GROUP (ORDER BY k)', 'percentile_disc(2) WITHIN GROUP (ORDER BY k)']) calls;

-- By the planner's own choice.
RESET hashrel.force;
CALL prefer_parallel_plans();
SELECT properties('SELECT k, percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM items GROUP BY k',
  'BatchAggregate', 'Parallel Aware');
