-- Integer sums widen and never wrap; arithmetic and casts inside an aggregate
-- fail exactly when a row leaves the operator's own width.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE FUNCTION attempt(q text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r text;
BEGIN
  EXECUTE format('SELECT string_agg(x::text, '' '' ORDER BY x::text COLLATE "C") FROM (%s) x', q) INTO r;
  RETURN r;
EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE;
END $$;
CREATE TABLE f (id int, grp int, k int, s int2, i int4, b int8, neg int2);
INSERT INTO f SELECT g, g % 3, g % 40,
       CASE g % 3 WHEN 0 THEN 32767 WHEN 1 THEN -32768 ELSE g % 100 END,
       CASE g % 3 WHEN 0 THEN 2147483647 WHEN 1 THEN -2147483648 ELSE g END,
       CASE g % 3 WHEN 0 THEN 9223372036854775807 WHEN 1 THEN -9223372036854775808 ELSE g END, -1
  FROM generate_series(1,4500) g;
INSERT INTO f VALUES (4501, 3, 1, NULL, NULL, NULL, -1);
CREATE TABLE d AS SELECT g AS k, (g % 2)::int2 AS step FROM generate_series(0,29) g;
ANALYZE f, d;
SELECT verify_plans($$
  SELECT 'sums', grp, sum(s), sum(i), sum(b), avg(s), avg(i), avg(b), min(b), max(b) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'cancelling', sum(s), sum(i), sum(b), avg(b), var_pop(i), var_pop(b) FROM f
$$);
SELECT verify_plans($$
  SELECT 'widened by an operand', grp, sum(s + 1), sum(s * i::int8), sum(i + 1::int8), sum(b + 1.0), sum(b::numeric * b) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'remainder by minus one', sum(s % neg), sum(i % neg::int4), sum(b % neg::int8) FROM f
$$);
SELECT verify_plans($$
  SELECT 'negative division', sum(-id / 7), sum(-id % 7), sum(id / -8), sum(-id % 8) FROM f
$$);
SELECT verify_plans($$
  SELECT 'alone', e, g, attempt(format('SELECT sum(%s) FROM f WHERE grp = %s', e, g))
    FROM unnest(ARRAY['s - neg', 's + neg', 's * s', '-s', 'abs(s)', 's / neg', 'i - neg', 'i + neg', 'i * 2', '-i', 'abs(i)', 'i / neg', 'i + 1 - 1',
                      'b - neg', 'b + neg', 'b * neg', 'b * b', '-b', 'abs(b)', 'b / neg', 'i::int2', 'b::int4', '(i + 0.5)::int4', 'b::float8::int8']) WITH ORDINALITY u(e, n),
         generate_series(0,3) g ORDER BY n, g
$$);
SELECT verify_plans($$
  SELECT 'one late row', attempt('SELECT grp, sum(id + 2147479147) FROM f GROUP BY grp'), attempt('SELECT grp, sum(id + 2147479146) FROM f GROUP BY grp')
$$);
SELECT verify_plans($$
  SELECT 'in the key', attempt('SELECT i + 1, count(*) FROM f WHERE grp < 2 GROUP BY 1'), attempt('SELECT i + 1, count(*) FROM f WHERE grp = 1 GROUP BY 1')
$$);
SELECT verify_plans($$
  SELECT 'result unused by count', attempt('SELECT count(i + 1) FROM f')
$$);
SELECT verify_plans($$
  SELECT 'over a join', step, grp, sum(s), sum(i), sum(b), avg(b) FROM f JOIN d USING (k) GROUP BY step, grp ORDER BY step, grp
$$);
SELECT verify_plans($$
  SELECT 'joined operand', c, w, attempt(format('SELECT sum(%s + step) FROM f LEFT JOIN d ON f.k = d.k AND step <= %s', c, w))
    FROM unnest(ARRAY['s', 'i', 'b']) c, generate_series(0,1) w ORDER BY c, w
$$);

SELECT plans_with('BatchAggregate');
