-- The join kernels, over kernel_data.sql. Each query follows its "-- name:" line.

-- name: dense
SELECT count(*), sum(i.weight) FROM sale s JOIN item i ON i.id = s.item_id;

-- name: sparse
SELECT count(*), sum(i.weight) FROM sale s JOIN item i ON i.sparse_id = s.item_sparse_id;

-- name: large_dense
SELECT count(*), sum(a.credit) FROM sale s JOIN account a ON a.id = s.account_id;

-- name: large_sparse
SELECT count(*), sum(a.credit) FROM sale s JOIN account a ON a.sparse_id = s.account_sparse_id;

-- name: selective
SELECT count(*), sum(s.price) FROM sale s JOIN item i ON i.id = s.item_id WHERE i.category = 7;

-- name: two_columns
SELECT count(*), sum(i.weight) FROM sale s JOIN item i ON i.hi = s.item_hi AND i.lo = s.item_lo;

-- name: uuid
SELECT count(*), sum(i.weight) FROM sale s JOIN item i ON i.uuid_id = s.item_uuid;

-- name: text
SELECT count(*), sum(i.weight) FROM sale s JOIN item i ON i.code = s.item_code;

-- name: duplicates
SELECT count(*), sum(t.tag) FROM sale s JOIN item_tag t ON t.item_id = s.item_id;

-- name: residual
SELECT count(*) FROM sale s JOIN item i ON i.id = s.item_id AND i.category < s.quantity;

-- name: left
SELECT count(*), count(i.weight) FROM sale s LEFT JOIN item i ON i.id = s.gift_item_id;

-- name: semi
SELECT count(*) FROM sale s WHERE EXISTS (SELECT 1 FROM item_tag t WHERE t.item_id = s.item_id);

-- name: anti
SELECT count(*) FROM sale s WHERE NOT EXISTS (SELECT 1 FROM item_tag t WHERE t.item_id = s.item_id);

-- name: full
SELECT count(*), count(s.id), count(a.id) FROM sale s FULL JOIN account a ON a.id = s.account_id;

-- name: not_in
SELECT count(*) FROM sale s WHERE s.gift_item_id NOT IN (SELECT id FROM item);

-- name: star
SELECT c.year, t.region, sum(s.quantity), sum(s.price)
FROM sale s
JOIN item i ON i.id = s.item_id
JOIN store t ON t.id = s.store_id
JOIN calendar c ON c.day = s.day
WHERE i.category <= 20 AND t.region <> 'region 1' AND c.year >= 2023
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: top_rows
SELECT s.id, i.name, i.weight * s.quantity AS total
FROM sale s JOIN item i ON i.id = s.item_id
ORDER BY total DESC, s.id LIMIT 10;
