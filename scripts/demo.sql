\pset footer off
\echo Loading 3,000,000 sales of 50,000 products...
SET client_min_messages = error;
CREATE EXTENSION hashrel;

CREATE TABLE product AS
SELECT g AS id, g % 100 AS price FROM generate_series(1, 50000) g;
CREATE UNLOGGED TABLE sale AS
SELECT g AS id, 1 + abs(hashint4(g) % 50000) AS product_id, g % 10 AS quantity
FROM generate_series(1, 3000000) g;
VACUUM ANALYZE product, sale;

SET jit = off;
SET work_mem = '64MB';
\set query 'SELECT count(*), sum(s.quantity) FROM sale s JOIN product p ON p.id = s.product_id WHERE p.price < 10'

CREATE FUNCTION timed(query text, OUT result text, OUT best_of_3_ms numeric)
LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz;
    answer record;
BEGIN
    FOR i IN 1..3 LOOP
        started := clock_timestamp();
        EXECUTE query INTO answer;
        best_of_3_ms := least(best_of_3_ms,
            round(extract(epoch FROM clock_timestamp() - started) * 1000, 1));
    END LOOP;
    result := answer;
END $$;

\echo
\echo :query
\echo
\echo SET hashrel.enabled = off
SET hashrel.enabled = off;
EXPLAIN (COSTS OFF) :query;
SELECT * FROM timed(:'query') \gset off_

\echo SET hashrel.enabled = on
SET hashrel.enabled = on;
EXPLAIN (COSTS OFF) :query;
SELECT * FROM timed(:'query') \gset on_

SELECT hashrel, result, ms AS "best of 3 (ms)",
       round(:off_best_of_3_ms / ms, 1) AS "speed-up"
FROM (VALUES ('off', :'off_result', :off_best_of_3_ms),
             ('on', :'on_result', :on_best_of_3_ms)) run (hashrel, result, ms);
