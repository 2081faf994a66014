-- Strings that are in order already, and whose abbreviations tie.
CREATE TABLE a AS SELECT lpad(i::text, 9, '0') COLLATE "en-x-icu" st FROM generate_series(1, 100000) i;
VACUUM ANALYZE a;
-- name: mode
SELECT mode() WITHIN GROUP (ORDER BY st) FROM a;
