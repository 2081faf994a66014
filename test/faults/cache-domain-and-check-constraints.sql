-- Volatile functions in a domain's or a table's CHECK count as volatile for a correlated subquery.
SET parallel_setup_cost = 1000;
SET parallel_tuple_cost = 0.1;
CREATE TABLE o AS SELECT g AS n, g % 3 AS k FROM generate_series(1, 300) g;
CREATE TABLE i AS SELECT g AS id, g % 3 AS k FROM generate_series(1, 3000) g;
ANALYZE o, i;
CREATE SEQUENCE s;
CREATE DOMAIN counted AS int CHECK (nextval('s') > 0);
SELECT sum((SELECT max(id::counted) FROM i WHERE i.k = o.k)) FROM o;
SELECT last_value FROM s;
SET app.x = 0;
CREATE TABLE dest (n int CHECK (set_config('app.x', n::text, true) <> ''), c bigint);
INSERT INTO dest SELECT n, (SELECT count(*) + current_setting('app.x')::int FROM i WHERE i.k = o.k) FROM o;
SELECT sum(c) FROM dest;
