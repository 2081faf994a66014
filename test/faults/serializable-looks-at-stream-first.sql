-- A join that stands for an index loop takes no predicate lock on the whole of a small table.
CREATE TABLE sale AS SELECT g AS id, g % 7 AS day, g AS item FROM generate_series(1, 400000) g;
CREATE TABLE item (id int PRIMARY KEY, price int);
INSERT INTO item SELECT g, 0 FROM generate_series(1, 3000) g;
VACUUM ANALYZE sale, item;
RESET hashrel.force; SET max_parallel_workers_per_gather = 0;
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT sum(price) FROM sale s JOIN item i ON i.id = s.item WHERE s.id + 0 = 5 AND s.day + 0 = 5;
SELECT locktype FROM pg_locks WHERE mode = 'SIReadLock' AND relation = 'item'::regclass AND pid = pg_backend_pid();
COMMIT;
