-- A cursor over a join yields each row once when paused, held past commit,
-- scrolled or read after its tables change.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s AS SELECT g AS id, g % 150 AS k, 'v' || g AS v FROM generate_series(1,2000) g;
CREATE TABLE b AS SELECT g AS id, g % 60 + 100 AS k FROM generate_series(1,120) g;
CREATE TABLE seen (cur text, dir text, line text);
ANALYZE s, b;
CREATE FUNCTION take(c refcursor, n int, back bool DEFAULT false) RETURNS int LANGUAGE plpgsql AS $$
DECLARE r record; got int := 0;
BEGIN
  WHILE got < n LOOP
    IF back THEN FETCH PRIOR FROM c INTO r; ELSE FETCH NEXT FROM c INTO r; END IF;
    EXIT WHEN NOT FOUND;
    INSERT INTO seen VALUES (c::text, CASE WHEN back THEN 'back' ELSE 'forward' END, r::text);
    got := got + 1;
  END LOOP;
  RETURN got;
END $$;
BEGIN;
DECLARE held CURSOR WITH HOLD FOR SELECT s.v, b.id FROM s JOIN b ON s.k = b.k;
DECLARE held_scroll SCROLL CURSOR WITH HOLD FOR SELECT s.v, b.id FROM s FULL JOIN b ON s.k = b.k;
DECLARE held_done NO SCROLL CURSOR WITH HOLD FOR SELECT s.v, b.id FROM s RIGHT JOIN b ON s.k = b.k;
DECLARE both_ways SCROLL CURSOR FOR SELECT s.v, b.id FROM s RIGHT JOIN b ON s.k = b.k;
DECLARE late_start CURSOR FOR SELECT s.v, b.id FROM s FULL JOIN b ON s.k = b.k;
DECLARE paused NO SCROLL CURSOR FOR SELECT s.v, b.id FROM s LEFT JOIN b ON s.k = b.k;
DECLARE unread CURSOR FOR SELECT s.v, b.id FROM s JOIN b ON s.k = b.k;
SELECT take('held', 7), take('held_scroll', 101), take('held_done', 99999), take('paused', 1);
SELECT take('both_ways', 99999), take('both_ways', 5), take('both_ways', 99999, true);
SAVEPOINT p;
SELECT take('paused', 0), count(*) FROM s JOIN b ON s.k = b.k;
DELETE FROM b;
ROLLBACK TO p;
UPDATE s SET k = k + 1, v = 'changed' WHERE id % 2 = 0;
DELETE FROM b WHERE id % 3 = 0;
SELECT take('paused', 99999), take('late_start', 99999), take('late_start', 1);
COMMIT;
SELECT take('held', 99999), take('held_scroll', 99999), take('held_done', 5);
CLOSE ALL;
SELECT cur, dir, count(*), count(DISTINCT line), sum(hashtext(line)) FROM seen GROUP BY 1,2 ORDER BY cur COLLATE "C", dir;

SELECT planned('DECLARE c CURSOR FOR SELECT s.v, b.id FROM s FULL JOIN b ON s.k = b.k');
