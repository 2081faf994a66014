-- Data for the range and as-of kernels, at :scale times their smallest size.

\ir pick.sql

CREATE TABLE block AS
SELECT i * 1000::int8 AS low, i * 1000::int8 + 899 AS high, pick(i, 1, 200) AS country
FROM generate_series(1, 20000 * :scale) i ORDER BY pick(i, 2, 1000000);
CREATE TABLE nested_block AS TABLE block UNION ALL SELECT 0, 20000000::int8 * :scale, 0;
CREATE TABLE visit AS SELECT pick(i, 3, 20000000 * :scale)::int8 AS address FROM generate_series(1, 200000 * :scale) i;

CREATE TABLE price AS
SELECT item, since, since + interval '1 day' AS until, (pick(item * 100000 + n, 4, 9999) / 100.0)::numeric(8, 2) AS amount
FROM generate_series(1, 20) item, generate_series(0, 500 * :scale - 1) n, LATERAL (SELECT timestamp '2010-01-01' + n * interval '1 day' AS since) s;
CREATE TABLE price_period AS SELECT item, tsrange(since, until) AS during, amount FROM price;
CREATE TABLE indexed_price AS TABLE price;
CREATE UNIQUE INDEX ON indexed_price (item, since) INCLUDE (amount);
CREATE TABLE sale AS
SELECT pick(i, 5, 20) AS item, timestamp '2010-01-01' + pick(i, 6, 43200000 * :scale) * interval '1 second' AS at
FROM generate_series(1, 1000000 * :scale) i;
