-- Joins at the level of an UPDATE, DELETE, MERGE or FOR UPDATE.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

DELETE FROM large WHERE id > 2000;
CREATE TABLE parted (LIKE large) PARTITION BY RANGE (k);
CREATE TABLE parted_low (v int, k int, id int);
ALTER TABLE parted ATTACH PARTITION parted_low FOR VALUES FROM (0) TO (400);
CREATE TABLE parted_high PARTITION OF parted FOR VALUES FROM (400) TO (500) PARTITION BY HASH (id);
CREATE TABLE parted_even PARTITION OF parted_high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_odd PARTITION OF parted_high FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE parted_default PARTITION OF parted DEFAULT;
INSERT INTO parted TABLE large;
CREATE TABLE elder AS SELECT * FROM large WHERE id % 2 = 0;
CREATE TABLE heir (extra int) INHERITS (elder);
INSERT INTO heir SELECT *, 1 FROM large WHERE id % 2 = 1;
CREATE TABLE single AS SELECT DISTINCT ON (k) * FROM small ORDER BY k, id;
ANALYZE large, parted, elder, heir, single;

-- Runs a statement and undoes it.  Returns the table as the statement left it.
CREATE FUNCTION trial(statement text, target text, OUT description text, OUT rows text[])
LANGUAGE plpgsql AS $$
BEGIN
  description := explain_joins('VERBOSE', statement, '{}');
  EXECUTE statement;
  rows := sorted_rows('TABLE ' || target);
  RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN NULL;
END $$;

CREATE FUNCTION verify_write(template text, target text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  statement text := format(template, target);
  stock record;
  ours record;
BEGIN
  SET LOCAL hashrel.enabled = off;
  stock := trial(statement, target);
  SET LOCAL hashrel.enabled = on;
  ours := trial(statement, target);
  RETURN format('%s: %s changed %s',
    CASE WHEN ours.rows = stock.rows THEN 'rows as stock' ELSE 'WRONG' END,
    (SELECT count(*) FROM (SELECT unnest(sorted_rows('TABLE ' || target))
                           EXCEPT SELECT unnest(ours.rows)) changed),
    ours.description);
END $$;

CREATE TABLE statements AS SELECT * FROM unnest(ARRAY[
  'UPDATE %s t SET v = s.id FROM single s WHERE s.k = t.k',
  'UPDATE %s t SET k = t.k - 300 FROM single s WHERE s.k = t.k AND s.v < t.v',
  'UPDATE %s t SET v = s.n FROM (SELECT k, count(*) AS n FROM small GROUP BY k) s WHERE s.k = t.k',
  'UPDATE %s t SET v = a.id FROM single s JOIN small a ON a.id = s.k - 300 WHERE s.k = t.k',
  'DELETE FROM %s t USING small s WHERE s.k = t.k',
  'DELETE FROM %s t WHERE EXISTS (SELECT FROM small s WHERE s.k = t.k AND s.v > t.v)',
  'DELETE FROM %s t WHERE NOT EXISTS (SELECT FROM small s WHERE s.k = t.k)',
  'MERGE INTO %s t USING single s ON s.k = t.k WHEN MATCHED AND t.v = 0 THEN DELETE
     WHEN MATCHED THEN UPDATE SET v = -s.id WHEN NOT MATCHED THEN INSERT VALUES (-1, s.k, s.v)'
]) WITH ORDINALITY statements (template, n);

SELECT target, n, verify_write(template, target)
FROM unnest('{large, parted, elder}'::text[]) target, statements ORDER BY 1, 2;

-- The target is the build side, in memory and spilled.
SELECT verify_write('DELETE FROM %s t WHERE NOT EXISTS (SELECT FROM large s WHERE s.k = t.k)', 'small');
SET work_mem = '64kB';
SELECT verify_write('UPDATE %s t SET v = s.id FROM parted s
  WHERE s.id = t.id AND t.id %% 1 = 0', 'large');
SET work_mem = '4MB';

-- A partitionwise join, at both levels of partitions.
SET enable_partitionwise_join = on;
SELECT verify_write('UPDATE %s t SET v = -1 FROM parted s
  WHERE s.k = t.k AND s.id = t.id AND s.v = 3', 'parted') ~ '^rows as stock: 2.* \[Inner\]';
RESET enable_partitionwise_join;

-- The genetic optimizer frees its memory between attempts.
SET geqo_threshold = 2;
SELECT verify_write(template, 'parted') FROM statements WHERE n = 4;
RESET geqo_threshold;

-- A scan that returns the rows' identity stays in the pipeline, so it is
-- filtered, and partitions are skipped.
BEGIN;
SELECT executed('DELETE FROM parted t USING single s WHERE s.k = t.k AND s.k < 390',
  'Filtered', 'Partitions Skipped');
ROLLBACK;
SELECT verify('SELECT t.tableoid::regclass AS leaf, t.ctid AS place, s.ctid AS source
  FROM parted t JOIN small s USING (k)', 'Filtered');

-- So does one that returns whole rows, whatever has become of their columns.
CREATE TABLE notes AS SELECT id, k, v, 'note ' || id AS note FROM large;
ALTER TABLE notes DROP v, ADD added int DEFAULT 7, ALTER note SET STORAGE EXTERNAL;
UPDATE notes SET note = repeat(note, 500) WHERE id % 30 = 0;
ANALYZE notes (id, k);
SELECT verify('SELECT n, n.ctid AS place, s FROM notes n JOIN small s USING (k)', 'Filtered');
SELECT verify('SELECT n FROM large s JOIN notes n ON s.k = n.id AND n.id < 300', 'Build Side');

-- Locking rows, and WHERE CURRENT OF.
SELECT verify('SELECT t.id, s.v FROM parted t JOIN small s USING (k) FOR UPDATE');
SELECT verify('SELECT t.id, s.v FROM large t LEFT JOIN small s USING (k) FOR KEY SHARE OF t');
BEGIN;
\set locking 'SELECT t.id FROM large t JOIN single s USING (k) WHERE t.id = 400 FOR UPDATE OF t'
SELECT planned(:'locking') <> '[no hashrel]';
DECLARE locking CURSOR FOR :locking;
FETCH locking;
UPDATE large t SET v = s.id FROM single s WHERE CURRENT OF locking RETURNING t.id;
ROLLBACK;

-- A recheck would read every arm of a UNION ALL, so that is left to core.
SELECT planned('DELETE FROM large t USING (TABLE small UNION ALL TABLE single) s WHERE s.k = t.k');

-- So is a MERGE into a view with triggers, which only 17 and later have.
CREATE VIEW guarded AS SELECT id, k FROM single;
CREATE FUNCTION accept_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN new; END';
CREATE TRIGGER accept_row INSTEAD OF INSERT OR UPDATE ON guarded
FOR EACH ROW EXECUTE FUNCTION accept_row();
SELECT planned('UPDATE guarded t SET id = s.id FROM large s WHERE s.k = t.k');
DO $$
BEGIN
  ASSERT current_setting('server_version_num')::int < 170000 OR
    planned('MERGE INTO guarded t USING large s ON s.id = t.k
      WHEN MATCHED THEN UPDATE SET id = s.id
      WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.k)') = '[no hashrel]';
END $$;
