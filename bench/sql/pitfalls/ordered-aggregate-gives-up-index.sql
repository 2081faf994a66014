-- An index already has the aggregate's order.
CREATE TABLE k AS SELECT i id, md5(i::text) COLLATE "en-x-icu" m, i / 20 g FROM generate_series(1, 200000) i;
CREATE INDEX ON k (g, m);
CREATE TABLE k2 AS SELECT i id, md5(i::text) COLLATE "en-x-icu" m FROM generate_series(1, 100000) i ORDER BY 2;
CREATE INDEX ON k2 (m);
CREATE TABLE w AS SELECT i id, i / 2 g, repeat(md5(i::text), 50) p FROM generate_series(1, 30000) i;
CREATE INDEX ON w (g, id);
VACUUM ANALYZE k, k2, w;
-- name: grouped-icu
SELECT sum(octet_length(x)) FROM (SELECT g, string_agg(m, ',' ORDER BY m) x FROM k GROUP BY g) s;
-- name: ungrouped-icu
SELECT octet_length(string_agg(m, ',' ORDER BY m)) FROM k2;
-- name: wide
SELECT sum(octet_length(x)) FROM (SELECT g, string_agg(p, ',' ORDER BY id) x FROM w GROUP BY g) s;
-- name: distinct-icu
SELECT cardinality(array_agg(DISTINCT m)) FROM k2;
