-- Past its run condition a lower window gives NULLs, which spare the select list an error.
CREATE TABLE w AS SELECT i id, i % 100 g, (i * 7919) % 20011 v FROM generate_series(1, 20000) i;
ANALYZE w;
SELECT count(*), sum(z), sum(s) FROM (
  SELECT sum(v) OVER (PARTITION BY g ORDER BY id RANGE BETWEEN 5 PRECEDING AND CURRENT ROW) s,
         row_number() OVER (PARTITION BY g ORDER BY v) rn,
         100 / (row_number() OVER (PARTITION BY g ORDER BY v) - 10) z
  FROM w) x WHERE rn <= 3;
