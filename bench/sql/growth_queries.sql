-- Plain joins over growth_data.sql.

-- name: dense
SELECT count(*), sum(n.amount) FROM event e JOIN entry n ON n.id = e.entry_id;

-- name: sparse
SELECT count(*), sum(n.amount) FROM event e JOIN entry n ON n.sparse_id = e.entry_sparse_id;
