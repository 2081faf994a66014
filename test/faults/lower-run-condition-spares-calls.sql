-- Past its run condition a lower window gives NULLs, which spare a strict function its calls.
CREATE TABLE w2 AS SELECT i id, i % 100 g, (i * 7919) % 20011 v FROM generate_series(1, 20000) i;
ANALYZE w2;
CREATE SEQUENCE calls;
CREATE FUNCTION noted(int8) RETURNS int8 STRICT VOLATILE LANGUAGE sql AS $$ SELECT nextval('calls') * 0 $$;
SELECT count(z), sum(s) FROM (
  SELECT sum(v) OVER (PARTITION BY g ORDER BY id RANGE BETWEEN 5 PRECEDING AND CURRENT ROW) s,
         row_number() OVER (PARTITION BY g ORDER BY v) rn,
         noted(row_number() OVER (PARTITION BY g ORDER BY v)) z
  FROM w2) x WHERE rn <= 3;
SELECT currval('calls');
