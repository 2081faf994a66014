-- Four rows a page, nearly all of which pass.
CREATE TABLE w AS SELECT i id, hashint4(i) & 65535 r, repeat(md5(i::text), 50) p FROM generate_series(1, 30000) i;
VACUUM ANALYZE w;
-- name: copy
COPY (SELECT id FROM w WHERE r > 0) TO '/dev/null';
-- name: under-stock-aggregate
SELECT length(json_agg(id)::text) FROM w WHERE r > 0;
