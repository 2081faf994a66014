-- Data for the sort and window kernels: :rows rows in random order.

\ir pick.sql

CREATE TABLE visit AS
SELECT i AS id,
       pick(i, 1, 10000) AS site,
       pick(i, 2, 1000000000) AS score,
       timestamptz '2025-01-01 00:00+00' + pick(i, 3, 31536000) * interval '1 second' AS at,
       (pick(i, 4, 100000) / 100.0)::numeric(12, 2) AS price,
       pick(i, 5, 5000)::float8 / 7 AS seconds,
       left(md5(i::text), 8 + i % 12) COLLATE "C" AS token
FROM generate_series(1, :rows) i;
