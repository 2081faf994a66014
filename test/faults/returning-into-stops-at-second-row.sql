-- SPI stops a statement with RETURNING at its row count; PL/pgSQL's INTO asks for two rows.
CREATE TABLE a AS SELECT g AS id FROM generate_series(1, 20000) g;
CREATE TABLE b AS SELECT g AS id FROM generate_series(1, 10000) g;
CREATE TABLE d (x int);
ANALYZE a, b;
DO $$
DECLARE r int;
BEGIN
  INSERT INTO d SELECT a.id FROM a JOIN b USING (id) WHERE a.id / (b.id - 100) <> 7777 RETURNING x INTO r;
EXCEPTION WHEN too_many_rows THEN RAISE NOTICE 'more than one';
END $$;
