\pset footer off
\echo Loading 3,000,000 sales of 50,000 products...
SET client_min_messages = error;
CREATE EXTENSION hashrel;

CREATE TABLE product AS
SELECT g AS id, (ARRAY['books', 'garden', 'toys'])[1 + g % 3] AS department,
       (1 + g % 9900 / 100.0)::numeric(8, 2) AS price
FROM generate_series(1, 50000) g;
CREATE TABLE sale AS
SELECT 1 + abs(hashint4(g) % 50000) AS product_id, date '2024-01-01' + g % 731 AS day,
       1 + g % 5 AS quantity
FROM generate_series(1, 3000000) g;
VACUUM ANALYZE product, sale;
SET jit = off;

SELECT $$SELECT department, extract(year FROM day) AS year,
       count(*) AS sales, sum(quantity * price) AS revenue
FROM sale JOIN product ON product.id = sale.product_id
GROUP BY 1, 2 ORDER BY 1, 2$$ AS report \gset

\echo
\echo A report:
\echo
\echo :report
\echo
:report;

\echo Its plan in stock PostgreSQL:
\echo
SET hashrel.enabled = off;
EXPLAIN (COSTS OFF) :report;

\echo Its plan with hashrel:
\echo
SET hashrel.enabled = on;
EXPLAIN (COSTS OFF) :report;

\echo 'SELECT * FROM hashrel_compare(''...'') times both, as it can for any query of yours:'
\echo
SET hashrel.enable_cache = off;
SELECT * FROM hashrel_compare(:'report');

\echo And with the column cache, which repeated reports would fill by themselves:
\echo
SET hashrel.enable_cache = on;
SELECT hashrel_cache_warm('sale') + hashrel_cache_warm('product') AS pages \gset
SELECT * FROM hashrel_compare(:'report');
