-- No new group is started once work_mem is used up, even within a batch whose states are yet to be seen.
CREATE UNLOGGED TABLE doc AS SELECT g AS id, repeat(md5(g::text), 8000) AS body FROM generate_series(1, 400) g;
VACUUM ANALYZE doc;
SET cursor_tuple_fraction = 1;
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT id, octet_length(string_agg(body, ',')) FROM doc GROUP BY id;
MOVE 1 c;
SELECT 'under 32 MB', sum(total_bytes) < 32 * 1024 * 1024 FROM pg_backend_memory_contexts;
COMMIT;
