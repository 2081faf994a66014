-- Over an index, the filter is tested on all LIMIT rows at once, though the reader stops at the first: a new error.
CREATE TABLE o AS SELECT g AS id, g % 2900 + 20 AS d FROM generate_series(1, 5000) g;
CREATE TABLE u AS SELECT g AS x, g AS v FROM generate_series(1, 3000) g;
CREATE INDEX ON u (x);
VACUUM ANALYZE o, u;
SELECT count(*) FROM o WHERE d IN (SELECT x FROM u WHERE x <= o.d AND 10 / (o.d - v - 2) <> 99 ORDER BY x DESC LIMIT 5);
