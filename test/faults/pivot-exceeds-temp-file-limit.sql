-- A pivot needs about as much temporary space as its narrow rows, not as its wide states.
CREATE UNLOGGED TABLE sale AS
SELECT g * 7919 % 5003 AS customer, g % 30 AS day, (g % 9999 / 7.0)::numeric(10,2) AS total
FROM generate_series(1, 20000) g;
VACUUM ANALYZE sale;
SET work_mem = '400kB';
SET temp_file_limit = '4MB';
SELECT format('SELECT count(*), sum(hashtext(p::text)) FROM (SELECT customer, %s FROM sale GROUP BY 1) p',
              string_agg(format('sum(total) FILTER (WHERE day = %s)', day), ', '))
FROM generate_series(0, 29) day \gexec
