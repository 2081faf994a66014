-- Data for the grouping kernels: :rows rows in random order, with an integer, a
-- text and a pair of keys for each of three numbers of groups.

\ir pick.sql

SET work_mem = '512MB';

CREATE TABLE reading AS
SELECT few AS few_int, few / 4 AS few_hi, few % 4 AS few_lo,
       mid AS mid_int, mid / 100 AS mid_hi, mid % 100 AS mid_lo,
       many AS many_int, many / 1000 AS many_hi, many % 1000 AS many_lo,
       pick(i, 1, 50) AS quantity,
       (pick(i, 2, 100000) / 100.0)::numeric(12, 2) AS price,
       'region ' || few AS few_text, 'city ' || mid AS mid_text, 'user ' || many AS many_text
FROM (SELECT i FROM generate_series(1, :rows) i ORDER BY hashint4(i)) shuffled,
     LATERAL (SELECT i % 10 AS few, i % 10000 AS mid, i % (:rows * 2 / 5) AS many) keys;
