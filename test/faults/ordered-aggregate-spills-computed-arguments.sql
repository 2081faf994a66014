-- An ordered aggregate sorts the computed and constant arguments of all rows at once; stock needs no temporary file.
CREATE TEMP TABLE t AS SELECT i AS id, i % 5000 AS k, i::text AS s FROM generate_series(1, 10000) i;
ANALYZE t;
SET temp_file_limit = '10MB';
SELECT sum(octet_length(x)) FROM (SELECT string_agg(s, repeat('x', 5000) ORDER BY id) x FROM t GROUP BY k) q;
SELECT sum(x) FROM (SELECT octet_length(string_agg(repeat(s, 1000), ',' ORDER BY id)) x FROM t GROUP BY k) q;
