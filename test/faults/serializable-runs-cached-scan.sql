-- A plan cached under READ COMMITTED takes no predicate lock on a whole table where stock looks rows up.
CREATE TABLE stock AS SELECT g AS id, 10 AS qty, repeat('x', 50) AS name FROM generate_series(1,15000) g;
ALTER TABLE stock ADD PRIMARY KEY (id);
CREATE TABLE basket AS SELECT generate_series(1,2500) AS item;
VACUUM ANALYZE stock, basket;
SET random_page_cost = 1.1;
PREPARE p AS SELECT count(*) FROM basket WHERE NOT EXISTS (SELECT FROM stock WHERE id = item);
EXECUTE p;
BEGIN ISOLATION LEVEL SERIALIZABLE;
EXECUTE p;
SELECT count(*) FROM pg_locks WHERE mode = 'SIReadLock' AND locktype = 'relation' AND relation = 'stock'::regclass;
COMMIT;
