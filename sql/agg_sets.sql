-- ROLLUP, CUBE and GROUPING SETS are put together from the finest groups.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/aggregates.sql

SELECT verify(format('SELECT g, word, %s FROM facts GROUP BY %s', :'exact', sets))
FROM unnest(ARRAY['ROLLUP (g, word)', 'CUBE (g, word)', 'GROUPING SETS (g, word)',
  'g, ROLLUP (word)', 'GROUPING SETS ((g, word), g, g, (), ())', 'DISTINCT ROLLUP (g, word), ROLLUP (g)']) sets;

-- GROUPING() tells a rolled-up NULL from a real one.
SELECT g, flag, grouping(g, flag), grouping(flag), count(*) FROM facts WHERE g IS NULL OR g = 1
GROUP BY CUBE (g, flag) HAVING grouping(g) = 0 OR flag IS NULL ORDER BY 3, 1, 2;
SELECT verify('SELECT g, grouping(g) FROM facts GROUP BY g');

-- An aggregate sees a key's real value, and an expression the rolled-up one.
SELECT verify('SELECT g + 1 AS a, big, half, g + k AS b, sum(g), max(g + k) FROM facts GROUP BY ROLLUP (g, g + k, big, half)');
SELECT verify('SELECT s.v, l.v AS w, count(s.v) FROM large l LEFT JOIN small s USING (k) GROUP BY CUBE (s.v, l.v)');

-- Only the empty sets have a row when there is no input.
SELECT verify(format('SELECT count(*), sum(id) FROM facts WHERE id < 0 GROUP BY %s', sets))
FROM unnest(ARRAY['ROLLUP (g)', 'GROUPING SETS (g, k)', 'GROUPING SETS ((), ())', '()']) sets;

-- What cannot be rolled up exactly is left to core.
SELECT planned(format('SELECT %s FROM facts GROUP BY ROLLUP (g)', aggregate))
FROM unnest(ARRAY['sum(half)', 'array_agg(id)', 'count(DISTINCT k)']) aggregate;
SELECT verify('SELECT x, y, count(*) FROM (SELECT g AS x, g AS y, 1 AS z FROM facts) s GROUP BY GROUPING SETS (x, y, z)') LIKE 'rows as stock%';

SELECT planned('SELECT count(*) FROM facts GROUP BY ROLLUP (g, k)', 'Grouping Sets');
