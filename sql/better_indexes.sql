-- A nested loop stays if it searches an index in a way that our lookups cannot.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

RESET hashrel.force;
CREATE TABLE item AS
SELECT g AS id, g::float8 AS real_id, g % 300 AS k, g AS time FROM generate_series(1, 60000) g;
CREATE INDEX ON item (id);
CREATE INDEX ON item (real_id);
CREATE INDEX ON item ((-id));
CREATE INDEX ON item (k, time);
VACUUM ANALYZE item;

SELECT condition, planned('SELECT s.k FROM small b JOIN item s ON b.id < 200 AND ' || condition)
FROM unnest(ARRAY['s.id = b.id * 250', 's.real_id = b.id * 250', '-s.id = b.id * 250']) condition;

SELECT condition, planned('SELECT b.id FROM small b WHERE b.id < 200
                           AND EXISTS (SELECT FROM item s WHERE s.k = b.id AND ' || condition || ')')
FROM unnest(ARRAY['true', 's.time > 12000']) condition;

-- Where core would read the whole table, the join is ours.
SELECT planned('SELECT s.k FROM item b JOIN item s ON s.real_id = b.id');
