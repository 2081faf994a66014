-- The fifth call orders strings with a long common prefix, for one search.
SELECT setseed(0.1);
CREATE TABLE tx AS SELECT (repeat('p',100)||md5(g::text)) COLLATE "C" s, g id FROM generate_series(1,25000) g;
VACUUM ANALYZE tx;
-- name: text_prefix_asof
SELECT (SELECT min(s) FROM tx b WHERE b.s > a.s) FROM tx a WHERE id<=5;
