-- Rows written before ADD COLUMN with a default show that default as key,
-- filter and output, while stored nulls stay null.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s (id int, gone int8, flag bool, note text, gone2 text);
INSERT INTO s SELECT g, g, g % 2 = 0, CASE WHEN g % 5 > 0 THEN repeat('n', g % 140) END, CASE WHEN g % 3 > 0 THEN 'old' END FROM generate_series(1,2000) g;
ALTER TABLE s DROP COLUMN gone, DROP COLUMN gone2;
ALTER TABLE s ADD COLUMN k int8 DEFAULT -7;
INSERT INTO s (id, k) SELECT g, nullif(g % 20 - 10, 0) FROM generate_series(2001,3000) g;
ALTER TABLE s ADD COLUMN blank int, ADD COLUMN t text DEFAULT 'first', ADD COLUMN req int2 NOT NULL DEFAULT 3;
ALTER TABLE s ALTER k SET DEFAULT 5, ALTER t SET DEFAULT 'second';
INSERT INTO s (id) SELECT generate_series(3001,3500);
UPDATE s SET k = NULL, t = NULL WHERE id % 100 = 0;
CREATE TABLE b (id int);
INSERT INTO b SELECT generate_series(1,3);
ALTER TABLE b ADD COLUMN k int8 DEFAULT -7, ADD COLUMN t text DEFAULT 'first';
INSERT INTO b VALUES (4,5,'second'),(5,NULL,NULL),(6,0,''),(7,3,'third');
CREATE TABLE fixed (id int NOT NULL, x int NOT NULL);
INSERT INTO fixed SELECT g, g FROM generate_series(1,3000) g;
ALTER TABLE fixed ADD COLUMN k int NOT NULL DEFAULT 5;
INSERT INTO fixed VALUES (3001, 1, 3);
ANALYZE s, b, fixed;
SELECT verify_plans($$
  SELECT 'integer key', b.id, count(*), sum(s.id) FROM s JOIN b ON s.k = b.k GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'text key', b.id, count(*), sum(s.id) FROM s JOIN b ON s.t = b.t GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'required key', count(*), sum(s.id) FROM s JOIN b ON s.req = b.k
$$);
SELECT verify_plans($$
  SELECT 'fixed-width rows', b.id, count(*), sum(f.x) FROM fixed f JOIN b ON f.k = b.k GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'no default', count(*) FROM s JOIN b ON s.blank = b.k
$$);
SELECT verify_plans($$
  SELECT 'filter', count(*), sum(s.id) FROM s JOIN b ON s.id % 8 = b.id WHERE s.k < 0 AND s.t = 'first' AND s.blank IS NULL
$$);
SELECT verify_plans($$
  SELECT 'output', count(*), sum(hashtext((s.id,s.flag,s.note,s.k,s.blank,s.t,s.req,b.k,b.t)::text)) FROM s LEFT JOIN b ON s.id % 9 = b.id
$$);
SELECT verify_plans($$
  SELECT 'whole rows', count(*), sum(hashtext(s::text)), sum(hashtext(b::text)) FROM s FULL JOIN b ON s.k = b.k
$$);
SELECT verify_plans($$
  SELECT 'not in', count(*) FROM s WHERE k NOT IN (SELECT k FROM b WHERE id < 4)
$$);
SET work_mem = '64kB';
SELECT verify_plans($$
  SELECT 'low memory', count(*), sum(hashtext((x.note,x.k,x.t,y.note,y.k,y.t,y.req)::text)) FROM s x JOIN s y ON x.id = y.id + 1
$$);
RESET work_mem;

SELECT plans_with('BroadcastHashJoin');
