-- Lookups that take their rows from the index alone.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE TABLE item (number bigint NOT NULL, note text NOT NULL, tag uuid NOT NULL,
                   spare int, id int NOT NULL, code text NOT NULL, label name);
INSERT INTO item
SELECT g, 'note', md5(g::text)::uuid, g, g, 'code ' || g, 'label ' || g
FROM generate_series(1, 20000) g;
CREATE INDEX item_id_code ON item (id, code);
CREATE INDEX item_label ON item (label);
CREATE TABLE wanted AS SELECT id, label FROM item WHERE id % 5000 = 0;
VACUUM ANALYZE item, wanted;

-- An index stores a name as another type.
SELECT verify('SELECT s.label FROM item s JOIN wanted b USING (label)', 'Stream Access');

-- JIT-compiled code relies on NOT NULL, also for columns that the index lacks.
SET jit = on;
SET jit_above_cost = 0;
SELECT verify($$SELECT reverse(s.code) FROM item s JOIN wanted b USING (id)
                WHERE reverse(s.code) ~ '^0+[15] edoc'$$, 'Stream Access');
