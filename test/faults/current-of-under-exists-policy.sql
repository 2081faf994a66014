-- UPDATE ... WHERE CURRENT OF works on a table whose row policy has an EXISTS under OR.
CREATE TABLE doc AS SELECT g AS id, g % 5 AS owner, 0 AS seen FROM generate_series(1,50) g;
CREATE TABLE share AS SELECT g AS doc_id, g % 50 AS who FROM generate_series(1,2000) g;
ANALYZE doc, share;
ALTER TABLE doc ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON doc USING (owner = 1 OR EXISTS (SELECT FROM share WHERE doc_id = doc.id AND who = 3));
GRANT ALL ON doc, share TO reader;
SET ROLE reader;
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM doc FOR UPDATE;
FETCH c;
UPDATE doc SET seen = seen + 1 WHERE CURRENT OF c;
COMMIT;
SELECT sum(seen) FROM doc;
RESET ROLE;
