-- A retailer's star schema: :rows sales over 24 months, stored in date order.
-- As in real fact tables, some foreign keys are nullable and some lie behind text columns.
-- Usage: psql -v rows=5000000 -v partitioned=off -f star_data.sql

\ir pick.sql

CREATE TABLE calendar AS
SELECT day::date,
       extract(year FROM day)::int    AS year,
       extract(quarter FROM day)::int AS quarter,
       to_char(day, 'YYYY-MM')        AS month,
       extract(week FROM day)::int    AS week,
       extract(isodow FROM day) > 5   AS is_weekend
FROM generate_series(timestamp '2020-01-01', '2026-12-31', '1 day') day;

CREATE TABLE customer AS
SELECT i                    AS id,
       'Customer ' || i     AS name,
       md5(i::text)         AS address,
       'city ' || c         AS city,
       'nation ' || c % 25  AS nation,
       'region ' || c % 5   AS region,
       (ARRAY['consumer', 'business', 'government', 'education'])[pick(i, 2, 4)] AS segment
FROM generate_series(1, :rows / 25) i, LATERAL (SELECT pick(i, 1, 250) AS c) place;

CREATE TABLE product AS
SELECT i                        AS id,
       'Product ' || i          AS name,
       'brand ' || b            AS brand,
       'category ' || b % 25    AS category,
       'department ' || b % 5   AS department,
       pick(i, 4, 50)           AS size
FROM generate_series(1, 100000) i, LATERAL (SELECT pick(i, 3, 1000) AS b) maker;

CREATE TABLE store AS
SELECT i                    AS id,
       'Store ' || i        AS name,
       'city ' || c         AS city,
       'nation ' || c % 25  AS nation,
       'region ' || c % 5   AS region
FROM generate_series(1, 2000) i, LATERAL (SELECT pick(i, 5, 250) AS c) place;

CREATE TABLE promotion AS
SELECT i AS id, 'Promotion ' || i AS name,
       (ARRAY['email', 'press', 'radio', 'television', 'coupon'])[pick(i, 6, 5)] AS medium
FROM generate_series(1, 500) i;

CREATE TABLE sale (
    id           bigint NOT NULL,
    day          date NOT NULL,
    customer_id  int,                   -- NULL for an anonymous buyer
    receipt      text NOT NULL,
    product_id   int NOT NULL,
    payment      text NOT NULL,
    store_id     int,                   -- NULL for a sale online
    promotion_id int,                   -- mostly NULL
    quantity     int NOT NULL,
    discount     smallint NOT NULL,
    revenue      numeric(12, 2) NOT NULL,
    cost         numeric(12, 2) NOT NULL,
    note         text
)
\if :partitioned
PARTITION BY RANGE (day);

SELECT format('CREATE TABLE %I PARTITION OF sale FOR VALUES FROM (%L) TO (%L)',
              to_char(month, '"sale_"YYYY_MM'), month::date, (month + '1 month')::date)
FROM generate_series(timestamp '2023-01-01', '2024-12-01', '1 month') month
\gexec
\else
;
\endif

INSERT INTO sale
SELECT i,
       date '2023-01-01' + ((i - 1) * 731::bigint / :rows)::int,
       CASE WHEN pick(i, 10, 20) > 1 THEN pick(i, 11, :rows / 25) END,
       'R-' || i / 3,
       -- Skewed: a fifth of the sales are of one product in a hundred.
       pick(i, 12, CASE WHEN i % 5 = 0 THEN 1000 ELSE 100000 END),
       (ARRAY['card', 'cash', 'transfer', 'gift voucher'])[pick(i, 13, 4)],
       CASE WHEN pick(i, 14, 10) > 1 THEN pick(i, 15, 2000) END,
       CASE WHEN pick(i, 16, 10) > 7 THEN pick(i, 17, 500) END,
       pick(i, 18, 50),
       pick(i, 19, 11) - 1,
       pick(i, 20, 100000) * 0.01,
       pick(i, 21, 60000) * 0.01,
       CASE WHEN i % 20 = 0 THEN 'deliver to the side entrance' END
FROM generate_series(1, :rows) i;

ALTER TABLE calendar ADD PRIMARY KEY (day);
ALTER TABLE customer ADD PRIMARY KEY (id);
ALTER TABLE product ADD PRIMARY KEY (id);
ALTER TABLE store ADD PRIMARY KEY (id);
ALTER TABLE promotion ADD PRIMARY KEY (id);
