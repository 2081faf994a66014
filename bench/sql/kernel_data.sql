-- Data for the join kernels: one fact table of :rows rows and its dimensions.
-- Deterministic. Usage: psql -v rows=5000000 -f kernel_data.sql

\ir pick.sql

CREATE TABLE item AS
SELECT i                                   AS id,
       hashint8extended(i, 99)             AS sparse_id,
       i / 400                             AS hi,
       i % 400 - 200                       AS lo,
       md5(i::text)::uuid                  AS uuid_id,
       'SKU-' || left(md5(i::text), 8) || '-' || i AS code,
       pick(i, 1, 100)                     AS category,
       pick(i, 2, 1000)                    AS weight,
       'item ' || i                        AS name
FROM generate_series(1, 100000) i;

CREATE TABLE item_tag AS
SELECT pick(i, 3, 25000) AS item_id, pick(i, 4, 1000) AS tag
FROM generate_series(1, 200000) i;

CREATE TABLE account AS
SELECT i AS id, hashint8extended(i, 98) AS sparse_id,
       pick(i, 5, 25) AS nation, pick(i, 6, 10000) AS credit
FROM generate_series(1, :rows / 3) i;

CREATE TABLE store AS
SELECT i AS id, 'region ' || pick(i, 7, 5) AS region, 'city ' || pick(i, 8, 250) AS city
FROM generate_series(1, 2000) i;

CREATE TABLE calendar AS
SELECT date '2020-01-01' + i AS day,
       extract(year FROM date '2020-01-01' + i)::int AS year
FROM generate_series(1, 2500) i;

CREATE TABLE sale AS
SELECT i::bigint                                     AS id,
       hashint8extended(k, 99)                       AS item_sparse_id,
       hashint8extended(a, 98)                       AS account_sparse_id,
       k                                             AS item_id,
       a                                             AS account_id,
       pick(i, 12, 2000)                             AS store_id,
       date '2020-01-01' + pick(i, 13, 2500)         AS day,
       k / 400                                       AS item_hi,
       k % 400 - 200                                 AS item_lo,
       pick(i, 14, 50)                               AS quantity,
       md5(k::text)::uuid                            AS item_uuid,
       'SKU-' || left(md5(k::text), 8) || '-' || k   AS item_code,
       (pick(i, 15, 100000) / 100.0)::numeric(12, 2) AS price,
       CASE WHEN i % 10 <> 0 THEN pick(i, 16, 150000) END AS gift_item_id
FROM generate_series(1, :rows) i,
     LATERAL (SELECT pick(i, 10, 100000) AS k, pick(i, 11, :rows / 3) AS a) keys;

ALTER TABLE item ADD PRIMARY KEY (id);
ALTER TABLE account ADD PRIMARY KEY (id);
ALTER TABLE store ADD PRIMARY KEY (id);
ALTER TABLE calendar ADD PRIMARY KEY (day);
