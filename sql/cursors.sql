-- Fetching a few rows at a time.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- The order of a join's rows is not promised, so only their sum is shown.
CREATE FUNCTION fetch_rows(source refcursor, wanted int, OUT fetched int, OUT total int8)
LANGUAGE plpgsql AS $$
DECLARE
  value int;
BEGIN
  SELECT 0, 0 INTO fetched, total;
  WHILE fetched < wanted LOOP
    FETCH source INTO value;
    EXIT WHEN NOT FOUND;
    SELECT fetched + 1, total + value INTO fetched, total;
  END LOOP;
END $$;
\set join 'SELECT coalesce(s.id, 0) + coalesce(b.id, 0) AS n FROM large s FULL JOIN small b USING (k)'
SET hashrel.enabled = off;
SELECT count(*), sum(n) FROM (:join) q;
RESET hashrel.enabled;

-- Core plans no cursor in parallel, whatever the settings.
CALL prefer_parallel_plans();
SELECT planned('DECLARE c CURSOR FOR ' || :'join');

-- Two at once, each at its own place.
BEGIN;
DECLARE first NO SCROLL CURSOR FOR :join;
DECLARE second NO SCROLL CURSOR FOR :join;
SELECT * FROM fetch_rows('first', 10) \gset
SELECT * FROM fetch_rows('second', 100000);
SELECT fetched + :fetched, total + :total FROM fetch_rows('first', 100000);
COMMIT;

-- Backwards, and from the start again.
BEGIN;
DECLARE scrolling SCROLL CURSOR FOR :join;
MOVE FORWARD 500 IN scrolling;
MOVE BACKWARD 500 IN scrolling;
SELECT * FROM fetch_rows('scrolling', 100000);
MOVE ABSOLUTE 0 IN scrolling;
SELECT * FROM fetch_rows('scrolling', 100000);
COMMIT;

-- A held cursor outlives its transaction, and the table's rows.
BEGIN;
DECLARE held CURSOR WITH HOLD FOR :join;
SELECT * FROM fetch_rows('held', 10) \gset
DELETE FROM large;
COMMIT;
SELECT fetched + :fetched, total + :total FROM fetch_rows('held', 100000);
CLOSE held;

-- A condition fails only on a row that is fetched, even from within a query
-- that wants all of its own.
BEGIN;
INSERT INTO large SELECT g, g, 0 FROM generate_series(1, 6000) g;
\set failing 'SELECT s.id FROM large s JOIN small b ON s.id = b.id AND 100 / (10 - s.id) > -b.v'
SELECT planned('DECLARE c CURSOR FOR ' || :'failing');
DECLARE careful CURSOR FOR :failing;
SELECT * FROM fetch_rows('careful', 3);
FETCH 2 FROM careful;
FETCH ALL FROM careful;
ROLLBACK;
