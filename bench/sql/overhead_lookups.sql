-- Short statements that hashrel must not slow, over overhead_data.sql. :id is from 1 to 100000.

-- name: select_only
-- The statement of pgbench --select-only.
SELECT abalance FROM pgbench_accounts WHERE aid = :id;

-- name: three_tables
SELECT d1.kind, d2.kind
FROM fact f JOIN d1 ON d1.id = f.k1 JOIN d2 ON d2.id = f.k2
WHERE f.id = :id;
