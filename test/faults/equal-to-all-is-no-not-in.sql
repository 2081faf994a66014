-- "= ALL" is the negation of "<> ANY", which cannot be hashed.
CREATE TABLE a AS SELECT g % 3 AS k FROM generate_series(1, 5000) g;
CREATE TABLE b AS SELECT 1 AS k FROM generate_series(1, 500);
ANALYZE a, b;
SELECT count(*) FROM a WHERE k = ALL (SELECT k FROM b);
SELECT count(*) FROM a WHERE (k, k) = ALL (SELECT k, k FROM b);
SELECT count(*) FROM a WHERE k <> ANY (SELECT k FROM b) OR k IS NULL;
