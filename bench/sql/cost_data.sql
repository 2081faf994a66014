-- For each of three sizes, a build side with one key of each kind, and a stream of :rows rows
-- that all find a match. Usage: psql -v rows=2000000 -f cost_data.sql

\ir pick.sql

SELECT format(template, size, keys, :rows,
              'k AS dense, hashint8extended(k, 99) AS sparse, $$key $$ || k AS bytes, k::numeric AS opaque')
FROM (VALUES ('small', :rows / 2000), ('medium', :rows / 40), ('large', :rows / 2)) sizes (size, keys),
     unnest(ARRAY[
       'CREATE TABLE build_%1$s AS SELECT %4$s, k %% 100 AS amount FROM generate_series(1, %2$s) k',
       'CREATE TABLE stream_%1$s AS SELECT %4$s FROM generate_series(1, %3$s) i, pick(i, 1, %2$s) k'
     ]) template
\gexec
