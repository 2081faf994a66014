-- Two tables that grow together: :rows events, and a fifth as many entries.
-- Half of the events' keys have an entry. There is no index, so every plan reads both tables.
-- Usage: psql -v rows=1000000 -f growth_data.sql

\ir pick.sql

CREATE TABLE entry AS
SELECT k                                            AS id,
       hashint8extended(k, 99)                      AS sparse_id,
       nullif(k, 1)                                 AS id_or_null,
       k / 2                                        AS batch,
       -- Each is NULL in a tenth of the rows. A row of two NULLs would let nothing pass NOT IN.
       CASE WHEN k % 10 <> 1 THEN k END             AS a,
       CASE WHEN k % 10 <> 2 THEN pick(k, 1, :rows) END AS b,
       pick(k, 2, 1000)                             AS amount
FROM generate_series(1, :rows / 5) k;

CREATE TABLE event AS
SELECT hashint8extended(k, 99)                      AS entry_sparse_id,
       CASE WHEN i % 10 <> 0 THEN k END             AS entry_id,
       k / 2                                        AS batch,
       CASE WHEN i % 10 <> 1 THEN k END             AS a,
       CASE WHEN i % 10 <> 2 THEN pick(k + i % 3 / 2, 1, :rows) END AS b
FROM generate_series(1, :rows) i, LATERAL (SELECT pick(i, 3, :rows / 5 * 2) AS k) keys;
