-- The probe of a nested loop's HashedRescan reads a parameter that the inner side does not.
CREATE TABLE c AS SELECT g AS id, g % 30 AS k FROM generate_series(1, 1000) g;
CREATE TABLE s AS SELECT g AS id, g % 3 AS k FROM generate_series(1, 3) g;
ANALYZE c, s;
SELECT (SELECT count(*) FROM c x JOIN c y ON y.id = x.id + s.k OR x.k = y.k) FROM s;
