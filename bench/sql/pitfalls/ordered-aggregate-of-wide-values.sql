-- An ordered aggregate of long strings, which PostgreSQL sorts in parallel.
CREATE TABLE w AS SELECT i id, hashint4(i) r, i % 10 g, repeat(md5(i::text), 50) p FROM generate_series(1, 10000) i;
VACUUM ANALYZE w;
-- name: ten-groups
SELECT sum(octet_length(x)) FROM (SELECT g, string_agg(p, ',' ORDER BY r, id) x FROM w GROUP BY g) s;
