-- An uncorrelated SET (a, b) = (SELECT ...) has Params that are in no node's allParam.
CREATE TABLE a AS SELECT g AS id FROM generate_series(1, 20000) g;
CREATE TABLE b AS SELECT g AS id, 0 AS k, 0 AS v FROM generate_series(1, 10000) g;
ANALYZE a, b;
UPDATE b SET (k, v) = (SELECT 1, 2) FROM a WHERE a.id = b.id;
SELECT sum(k), sum(v) FROM b;
