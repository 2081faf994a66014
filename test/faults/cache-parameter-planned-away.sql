-- Join removal leaves a subquery with a parameter that its plan does not read.
CREATE TABLE b AS SELECT g AS id, g % 300 AS k FROM generate_series(1, 10000) g;
CREATE TABLE c (id int PRIMARY KEY, v int);
CREATE TABLE s AS SELECT g AS id, g % 3 AS k FROM generate_series(1, 20) g;
ANALYZE b, c, s;
SELECT sum((SELECT count(*) FROM b LEFT JOIN c ON c.id = b.id AND c.v = s.k WHERE b.k = s.id)) FROM s;
