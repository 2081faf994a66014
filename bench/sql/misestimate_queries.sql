-- Build sides 200 times their estimate, over growth_data.sql. The planner expects an equality
-- between expressions to keep one row in 200; "n.id + 0 = n.id" keeps them all.

-- name: underestimated_dense
SELECT count(*), sum(n.amount) FROM event e JOIN entry n ON n.id = e.entry_id
WHERE n.id + 0 = n.id;

-- name: underestimated_sparse
SELECT count(*), sum(n.amount) FROM event e JOIN entry n ON n.sparse_id = e.entry_sparse_id
WHERE n.id + 0 = n.id;
