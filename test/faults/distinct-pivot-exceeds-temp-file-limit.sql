-- Ten count(DISTINCT) spill 404 MB, where stock sorts 3.8 MB.
CREATE UNLOGGED TABLE sale AS SELECT (g::bigint * 7919 % 50021)::int AS customer, g % 30 AS day, (g % 9999 / 7.0)::numeric(10,2) AS total
FROM generate_series(1, 150000) g;
VACUUM ANALYZE sale;
SET max_parallel_workers_per_gather = 0;
SET temp_file_limit = '16MB';
SELECT string_agg(format('count(DISTINCT total) FILTER (WHERE day <> %s) d%1$s', g), ',') AS pivot FROM generate_series(0,9) g \gset
SELECT count(*), sum(hashtext(p::text)::bigint) FROM (SELECT customer, :pivot FROM sale GROUP BY 1) p;
