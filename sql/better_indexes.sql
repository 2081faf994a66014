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

-- So it is where a loop would read a whole index for each row, for want of its
-- first column, and the number of rows is a guess.
CREATE TABLE pair AS SELECT g AS a, g % 20000 AS b, g % 7 AS v FROM generate_series(1, 60000) g;
CREATE INDEX ON pair (a, b);
VACUUM ANALYZE pair;
SET random_page_cost = 1.1;
SELECT verify('SELECT p.v FROM small s JOIN pair p ON p.b = s.id WHERE s.id % 10 = 1 AND s.v % 5 = 1');

-- From 18 on, core skips through an index whose first column has few values.
CREATE TABLE sparse AS SELECT g % 20 AS a, g AS b, g % 7 AS v FROM generate_series(1, 60000) g;
CREATE INDEX ON sparse (a, b);
VACUUM ANALYZE sparse;
SELECT (planned('SELECT s.v FROM generate_series(1, 20) g JOIN sparse s ON s.b = g') = '[no hashrel]')
       = (current_setting('server_version_num')::int >= 180000);
