-- Index scans and bitmap scans as inputs, whose tuples are taken as they are.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE item AS
SELECT 0 AS dropped, nullif(repeat('x', id % 9), '') AS note, id, k, v * 1.5 AS price FROM large;
ALTER TABLE item DROP dropped, ADD added text DEFAULT 'old';
UPDATE item SET added = 'new' WHERE id % 3 = 0;
CREATE INDEX ON item (id);
CREATE INDEX ON small (id);
ANALYZE item;
\set query 'SELECT s.added, s.price, s.note, b.id FROM item s JOIN small b USING (k) WHERE s.id > 1000'

SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT verify(:'query', 'Stream');
SELECT verify(:'query' || ' AND s.price > 2', 'Stream');
SELECT verify(format('SELECT count(*) FROM (%s LIMIT 10) l', :'query'), 'Stream');
SELECT verify(format('SELECT (SELECT max(note || added) FROM (%s AND s.price < n) l)
                      FROM unnest(ARRAY[9, 0, 2]) n', :'query'), 'Stream');
SET enable_bitmapscan = on;
SET enable_indexscan = off;
SELECT verify(:'query', 'Stream');
SELECT verify('SELECT note, count(*), sum(price) FROM item JOIN small USING (k)
               WHERE item.id > 1000 GROUP BY note', 'Stream');
