-- byteaout is marked immutable, but obeys the bytea_output that the outer row has just set.
CREATE TABLE o AS SELECT g AS n, g % 3 AS k FROM generate_series(1, 300) g;
CREATE TABLE i AS SELECT g % 3 AS k, 'abc'::bytea AS b FROM generate_series(1, 3000) g;
ANALYZE o, i;
SELECT x, count(*) FROM (SELECT (SELECT max(b::text) FROM i WHERE i.k = o.k) AS x FROM o
  WHERE set_config('bytea_output', CASE WHEN n < 100 THEN 'hex' ELSE 'escape' END, true) <> '') z GROUP BY 1 ORDER BY 1;
