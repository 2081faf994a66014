-- A numeric sum, average or expression prints with the digits that its own
-- group's values give it, trailing zeros included.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, grp int, k int, free numeric, price numeric(12,2), rate numeric(6,4), coarse numeric(8,-2), tiny numeric(3,6), i2 int2, i8 int8);
INSERT INTO f SELECT g, g % 8, g % 50,
       CASE g % 8 WHEN 0 THEN g WHEN 1 THEN round(g / 4.0, 2) WHEN 2 THEN round(g, g % 5) WHEN 3 THEN 0.000
                  WHEN 4 THEN CASE WHEN g = 3996 THEN 1e-25 ELSE 7 END WHEN 5 THEN CASE WHEN g % 16 = 5 THEN 2.50 ELSE -2.5 END
                  WHEN 6 THEN CASE WHEN g = 6 THEN round(1, 70) ELSE 1e8 END ELSE 0.00001 * g END,
       g % 400 * 0.25, g % 11 * 0.01, g * 37, g % 900 * 0.000001, g % 3, g::int8 * g * g * 1000
  FROM generate_series(1,4000) g;
CREATE TABLE d AS SELECT g AS k, g % 3 AS zone, round(g / 8.0, g % 3) AS factor FROM generate_series(0,39) g;
ANALYZE f, d;
SELECT verify_plans($$
  SELECT 'whole table', sum(free), avg(free), sum(price), avg(price), sum(coarse), avg(coarse), sum(tiny), avg(tiny) FROM f
$$);
SELECT verify_plans($$
  SELECT 'scale of each group', grp, sum(free), avg(free), sum(-free), sum(abs(free)) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'integer averages', grp, avg(i2), avg(id), avg(i8), avg(i2 - i2), sum(i8) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'products', grp, sum(price * (1 - rate)), sum(price * (1 - rate) * (1 + rate)), sum(price + tiny), sum(coarse * tiny), sum(price * 0) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'arms of unlike scale', grp, sum(CASE WHEN grp < 3 THEN 0 WHEN grp < 6 THEN price ELSE rate END), sum(coalesce(nullif(rate, rate), 1)) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'wide value filtered out', sum(free) FILTER (WHERE id <> 3996), sum(free) FROM f WHERE grp = 4
$$);
SELECT verify_plans($$
  SELECT 'rounding', grp, sum(round(price, 1)), sum(round(-price, 1)), sum(round(price, 5)), sum(trunc(-price, 1)), sum(price::numeric(8,0)), sum((price * 2)::int), sum(price / 3), sum(price % 0.4)
    FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'extremes', grp, min(price), max(price), min(coarse), max(tiny) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'over a join', zone, sum(factor), avg(factor), sum(price * factor), sum(free) FROM f JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'over an outer join', zone, sum(coalesce(factor, 0)), avg(coalesce(factor, 1.000) * rate) FROM f LEFT JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
-- Read in table order, min and max keep the later of two equal values.
SELECT verify_plans($$
  SELECT 'equal extremes', min(round(5, id % 7)), max(round(5, id % 9)), min(abs(free)), max(abs(free)) FROM f WHERE grp = 5
$$, in_parallel => false);

SELECT plans_with('BatchAggregate');
