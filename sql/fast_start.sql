-- A nested loop stays wherever only its first rows may be wanted.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

RESET hashrel.force;
CREATE TABLE item AS SELECT id, 'code ' || id AS code FROM generate_series(1, 20000) id;
CREATE INDEX ON item (id);
ANALYZE item;
\set loop 'SELECT b.k, s.code FROM large b JOIN item s USING (id) WHERE b.id + 0 = b.id AND b.v + 0 = b.v'

-- Core plans all of these subqueries for all their rows.
SELECT ending, planned(format(query, :'loop') || ending)
FROM unnest(ARRAY['WITH c AS MATERIALIZED (%s) SELECT * FROM c ',
                  'SELECT * FROM (%s OFFSET 0) c, generate_series(1, 2) ']) query,
     unnest(ARRAY['', 'LIMIT 1', 'ORDER BY code LIMIT 1']) ending;

-- A sublink is read to its end, whatever becomes of the level above.
SELECT planned(format('SELECT array(SELECT code FROM (%s) c) LIMIT 1', :'loop'));

-- The LIMIT may be in any query that reads the CTE.
SELECT planned(format('WITH c AS MATERIALIZED (%s) SELECT count(*) FROM (TABLE c LIMIT 1) s',
                      :'loop')) NOT LIKE '%Inner%';

-- Where an index could give the order, only a loop that keeps it can end the query early.
CREATE INDEX ON item (code);
CREATE INDEX ON large (k);
\set ordered 'SELECT b.k, s.code FROM large b JOIN item s ON s.id = b.id * 3 WHERE b.v + 0 = b.v ORDER BY '
SELECT planned(:'ordered' || 'b.k LIMIT 1');
SELECT verify(:'ordered' || 's.code LIMIT 50');

-- A build side of few rows is worth our join's set-up if it takes a long scan to find.
SELECT build, verify(format('SELECT l.id FROM large l JOIN %I s ON s.id = l.id
                             WHERE s.id < 9 LIMIT 5000', build))
FROM unnest(ARRAY['small', 'large']) build;
