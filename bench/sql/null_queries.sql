-- Joins that PostgreSQL cannot hash, over growth_data.sql. Stock runs each as a user would
-- rewrite it, knowing the data: no key is -1, and no entry has NULL in both a and b.

-- name: not_in
SELECT count(*) FROM event e WHERE e.entry_id NOT IN (SELECT id FROM entry);
-- rewritten:
SELECT count(*) FROM event e
WHERE e.entry_id IS NOT NULL AND NOT EXISTS (SELECT FROM entry n WHERE n.id = e.entry_id);

-- name: not_in_pair
-- NULLs are common in the second column, on both sides.
SELECT count(*) FROM event e WHERE (e.batch, e.b) NOT IN (SELECT batch, b FROM entry);
-- rewritten:
SELECT count(*) FROM event e
WHERE NOT EXISTS (SELECT FROM entry n WHERE n.batch = e.batch AND (n.b = e.b) IS NOT FALSE);

-- name: not_in_pair_nulls
-- NULLs are common in both columns, on both sides.
SELECT count(*) FROM event e WHERE (e.a, e.b) NOT IN (SELECT a, b FROM entry);
-- rewritten:
SELECT count(*) FROM event e
WHERE (e.a IS NOT NULL OR NOT EXISTS (SELECT FROM entry WHERE b IS NULL))
  AND (e.b IS NOT NULL OR NOT EXISTS (SELECT FROM entry WHERE a IS NULL))
  AND NOT EXISTS (SELECT FROM entry n WHERE n.a = e.a AND (n.b = e.b) IS NOT FALSE)
  AND NOT EXISTS (SELECT FROM entry n WHERE n.b = e.b AND (n.a = e.a) IS NOT FALSE);

-- name: not_in_correlated
SELECT count(*) FROM event e WHERE e.b NOT IN (SELECT b FROM entry n WHERE n.batch = e.batch);
-- rewritten:
SELECT count(*) FROM event e
WHERE NOT EXISTS (SELECT FROM entry n WHERE n.batch = e.batch AND (n.b = e.b) IS NOT FALSE);

-- name: not_distinct
SELECT count(*), sum(n.amount)
FROM event e JOIN entry n ON n.id_or_null IS NOT DISTINCT FROM e.entry_id;
-- rewritten:
SELECT count(*), sum(n.amount)
FROM event e JOIN entry n ON coalesce(n.id_or_null, -1) = coalesce(e.entry_id, -1);

-- name: equal_or_null
SELECT count(*), sum(n.amount)
FROM event e
JOIN entry n ON n.id_or_null = e.entry_id OR (n.id_or_null IS NULL AND e.entry_id IS NULL);
-- rewritten:
SELECT count(*), sum(n.amount)
FROM event e JOIN entry n ON coalesce(n.id_or_null, -1) = coalesce(e.entry_id, -1);

-- name: not_distinct_full
SELECT count(*), count(e.batch), count(n.id)
FROM event e FULL JOIN entry n ON n.id_or_null IS NOT DISTINCT FROM e.entry_id;
-- rewritten:
SELECT count(*), count(e.batch), count(n.id)
FROM event e FULL JOIN entry n ON coalesce(n.id_or_null, -1) = coalesce(e.entry_id, -1);
