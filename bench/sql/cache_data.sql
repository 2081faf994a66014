-- Two equal tables of sales, in the order of their days.
CREATE TABLE still WITH (autovacuum_enabled = off) AS
SELECT g AS id, date '2024-01-01' + (g::int8 * 730 / :rows)::int AS day,
       (ARRAY['web', 'shop', 'phone', 'partner'])[1 + abs(hashint4(g)) % 4] AS kind,
       (abs(hashint4(-g)) % 100000 / 100.0)::numeric(10, 2) AS amount,
       1 + g % 50 AS quantity, repeat(md5(g::text), 2) AS note
FROM generate_series(1, :rows) g;
CREATE TABLE growing AS TABLE still;
