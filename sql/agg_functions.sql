-- Each accumulator gives stock's value: for one group, a few and many.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

CREATE FUNCTION verify_aggregates(list text, condition text DEFAULT 'true')
RETURNS SETOF text LANGUAGE sql AS $$
  SELECT verify(format(template, list, condition)) FROM unnest(ARRAY[
    'SELECT %s FROM facts WHERE %s',
    'SELECT g, %s FROM facts WHERE %s GROUP BY g',
    'SELECT k, %s FROM facts WHERE %s GROUP BY k']) template
$$;

SELECT verify_aggregates(:'exact');

-- No input gives a row only without GROUP BY.  All NULLs count 0 and sum to NULL.
SELECT verify_aggregates(:'exact', 'id < 0');
SELECT verify_aggregates('count(small) a, sum(small) b, avg(small) c, min(small) d', 'small IS NULL');
SELECT verify($$SELECT count(*) FROM facts WHERE id < 0 GROUP BY 'a'::text$$);
SELECT verify($$SELECT g, count(*) FROM facts WHERE g = 2 GROUP BY g$$);

-- Floats are added in row order, and a sum of negative zeros is negative.
SELECT verify_aggregates($$sum(id * 0.1::float8) a, sum((id * 0.1)::float4) b, avg(half / 3) c,
  avg(half::float4) d, sum(half * -0.0::float8 * -1) e, min(half) f, var_pop(half / 7) h$$);

-- Sums outgrow 64 and 128 bits, and meet NaN and the infinities.
SELECT verify_aggregates($$sum(9223372036854775807 - id) a, sum(1e36 * id) b, avg(1e50 + price) c,
  sum(CASE id WHEN 700 THEN 'NaN' WHEN 701 THEN 'Infinity' WHEN 702 THEN '-Infinity' ELSE price END) d,
  sum(CASE WHEN id % 2 = 0 THEN 1e30 ELSE 1e-30 END) e$$);

-- The least and greatest: extreme values, and the later of two equal numerics.
SELECT verify_aggregates($$min(-9223372036854775807 - 1 + id % 2) a, max(9223372036854775807 - id % 2) b,
  max(-9223372036854775807 - 1 + 0 * id) c, min(round(5, id % 7)) d, max(free) e,
  max(CASE id % 900 WHEN 0 THEN 'NaN' WHEN 1 THEN 1e60 ELSE free END) f,
  min(CASE id % 900 WHEN 0 THEN '-Infinity' WHEN 1 THEN -1e60 ELSE free END) h$$);

-- A sum is shown with the scale of its own group's values.
SELECT g, sum(CASE WHEN g < 2 THEN 0 WHEN g < 5 THEN price ELSE round(price, 4) END)
FROM facts GROUP BY g ORDER BY g;

-- FILTER keeps a row from its aggregate's argument, and only from that.
SELECT verify_aggregates('sum(100 / small) FILTER (WHERE small <> 0)');
SELECT g, sum(100 / small) FILTER (WHERE small <> 0), sum(100 / small) FROM facts GROUP BY g;
SELECT sum(1e308::float8 + id) FROM facts;
SELECT avg(1e200::float8 * id) FROM facts;

-- HAVING, also on aggregates that are not returned, guards the target list.
SELECT verify('SELECT k, 1000 / sum(small) FROM facts GROUP BY k HAVING sum(small) <> 0 AND count(*) > 2');
SELECT verify('SELECT count(*) FROM facts HAVING sum(id) < 0');
SELECT verify('SELECT g FROM facts GROUP BY g HAVING min(id) IN (SELECT id FROM small WHERE v = g)');

-- DISTINCT in an aggregate.
SELECT verify_aggregates($$count(DISTINCT small) a, sum(DISTINCT small) b, avg(DISTINCT price) c,
  count(DISTINCT word) d, count(DISTINCT free) e, count(DISTINCT ARRAY[g, k]) f,
  count(DISTINCT half) FILTER (WHERE flag) h, max(DISTINCT word) i, count(*) j$$);

-- Any other aggregate runs through its own functions.  A sort would reorder stock's rows.
SET enable_sort = off;
CREATE FUNCTION join_up(state text, word text, times int) RETURNS text IMMUTABLE LANGUAGE sql
  RETURN left(coalesce(repeat(word, times), '-') || state, 30);
CREATE AGGREGATE latest(text, int) (sfunc = join_up, stype = text, initcond = '');
CREATE AGGREGATE collect(anycompatible) (sfunc = array_append, stype = anycompatiblearray, initcond = '{}');
CREATE AGGREGATE give_up(int) (sfunc = int4larger, stype = int, finalfunc = int4um);
SELECT verify_aggregates($$string_agg(word, ',') a, array_agg(small) FILTER (WHERE flag) b,
  json_agg(day)::text c, latest(word, g) d, collect(price) e, give_up(small) f, bit_xor(id) h,
  corr(half, id) i, sum(id * interval '1 hour') j, min(ARRAY[g, k]) l$$, 'id % 4 = 0');
SELECT verify_aggregates($$string_agg(word, ',') a, latest(word, g) b, collect(id) c$$, 'id < 0');

-- A final function runs only for the groups that are fetched.
CREATE FUNCTION inverse(n int) RETURNS int IMMUTABLE LANGUAGE sql RETURN 100 / (n - 7);
CREATE AGGREGATE fragile(int) (sfunc = int4smaller, stype = int, finalfunc = inverse);
SELECT executed('SELECT g, fragile(id) FROM facts GROUP BY g LIMIT 2', 'Groups');
SELECT g, fragile(id) FROM facts GROUP BY g;

-- The user must be allowed to call the aggregate, although nothing calls it.
CREATE ROLE regress_hashrel_counter;
GRANT SELECT ON facts TO regress_hashrel_counter;
BEGIN;
REVOKE EXECUTE ON FUNCTION pg_catalog.sum(int) FROM PUBLIC;
SET ROLE regress_hashrel_counter;
SELECT planned('SELECT count(*) FROM facts');
SELECT sum(id) FROM facts;
ROLLBACK;
DROP OWNED BY regress_hashrel_counter;
DROP ROLE regress_hashrel_counter;
