-- Statements that write or lock rows.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

\set join 'SELECT s.id, b.v FROM large s JOIN small b USING (k)'
SELECT executed('CREATE TABLE copied AS ' || :'join');
SELECT sorted_rows('TABLE copied') = sorted_rows(:'join');
TRUNCATE copied;
SELECT executed('INSERT INTO copied ' || :'join');
SELECT sorted_rows('TABLE copied') = sorted_rows(:'join');
SELECT executed('CREATE MATERIALIZED VIEW kept AS ' || :'join');
SELECT sorted_rows('TABLE kept') = sorted_rows(:'join');

-- An INSERT does not see its own rows in the table that it streams.
SELECT count(*) FROM copied;
SELECT executed('INSERT INTO large SELECT -s.id, k, b.v FROM large s JOIN small b USING (k)');
SELECT count(*) FROM large WHERE id < 0;

-- A volatile function in the stream sees the rows that have been inserted.
CREATE TABLE seen (k int);
CREATE FUNCTION is_new(key int) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  RETURN NOT EXISTS (SELECT FROM seen WHERE k = key);
END $$;
CREATE TABLE digits AS SELECT id, id % 10 AS k FROM generate_series(1, 2000) id;
ANALYZE digits;
SELECT executed($$INSERT INTO seen SELECT s.k FROM digits s JOIN small b ON s.k = b.id
  WHERE b.id < 6 AND is_new(s.k)$$, 'Build Side');
SELECT sorted_rows('TABLE seen');
TRUNCATE seen;
SELECT executed($$INSERT INTO seen SELECT s.k FROM digits s JOIN small b ON s.k = b.id
  WHERE b.id < 6 AND EXISTS (SELECT WHERE is_new(s.k) OFFSET 0)$$, 'Build Side');
SELECT sorted_rows('TABLE seen');

-- A join in a CTE of a DELETE.
SELECT executed($$WITH matched AS MATERIALIZED (SELECT s.id FROM large s JOIN small b USING (k))
  DELETE FROM large WHERE id IN (TABLE matched)$$);
SELECT verify(:'join');
