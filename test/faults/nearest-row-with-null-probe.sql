-- With "$1 IS NULL OR x <= $1" and a NULL probe, stored NULLs count as the nearest rows: wrong max() and LIMIT 1.
CREATE TABLE o AS SELECT g AS id, CASE WHEN g % 17 <> 0 THEN g * 7 END AS d FROM generate_series(1, 300) g;
CREATE TABLE r AS SELECT g AS id, CASE WHEN g % 401 <> 0 THEN g END AS x FROM generate_series(1, 3000) g;
ANALYZE o, r;
SELECT count(m), sum(m) FROM (SELECT (SELECT max(x) FROM r WHERE o.d IS NULL OR r.x <= o.d) AS m FROM o OFFSET 0) s;
SELECT sum((SELECT r.id FROM r WHERE o.d IS NULL OR r.x >= o.d ORDER BY x LIMIT 1)) FROM o;
