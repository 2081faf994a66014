-- Sums of very long numerics hold 60 MB under a budget of 8 MB. Stock holds 11 MB.
CREATE UNLOGGED TABLE doc AS SELECT generate_series(1, 1000) AS id;
ANALYZE doc;
SET cursor_tuple_fraction = 1;
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT id, length(sum((id || repeat('9', 120000))::numeric)::text) FROM doc GROUP BY id;
MOVE 1 c;
SELECT 'under 32 MB', sum(total_bytes) < 32 * 1024 * 1024 FROM pg_backend_memory_contexts;
COMMIT;
