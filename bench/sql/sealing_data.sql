-- One table of :rows rows, with a key for each kind of index, in no order.
-- Usage: psql -v rows=10000000 -f sealing_data.sql

CREATE TABLE item AS
SELECT hashint8extended(k, 1)     AS sparse_unique,
       hashint8extended(k / 2, 1) AS sparse_grouped,
       k::int                     AS dense_unique,
       k::int / 2                 AS dense_grouped,
       i % 1000                   AS amount
FROM generate_series(1, :rows) i,
     -- The factor is a prime, so this is a permutation.
     LATERAL (SELECT i * 2654435761 % :rows AS k) keys;
