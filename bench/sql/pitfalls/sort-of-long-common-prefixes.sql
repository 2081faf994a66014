-- Strings that differ only after many words.
CREATE TABLE w AS SELECT (repeat('x', 200) || i) COLLATE "C" cp FROM generate_series(1, 30000) i;
CREATE TABLE e AS SELECT (repeat('same text ', 150) || i % 3) COLLATE "C" eq FROM generate_series(1, 20000) i;
CREATE TABLE l AS SELECT i id, (repeat('x', 1500) || i) COLLATE "C" cp FROM generate_series(1, 10000) i;
VACUUM ANALYZE w, e, l;
-- name: prefix-200
SELECT count(*) FROM (SELECT cp FROM w ORDER BY cp OFFSET 0) s;
-- name: three-long-values
SELECT count(*) FROM (SELECT eq FROM e ORDER BY eq OFFSET 0) s;
-- name: top-10
SELECT id FROM l ORDER BY cp LIMIT 10;
