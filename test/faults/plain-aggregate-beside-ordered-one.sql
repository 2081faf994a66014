-- PostgreSQL 16+ presorts the input for an ordered aggregate, so keys and other aggregates see that order; hashrel gives them the scan's.
CREATE TEMP TABLE t AS SELECT i AS id, i % 100 AS g, 'v' || i AS x, (1.0 / i)::float4 AS r, round(i % 100, i / 100 % 3) AS u FROM generate_series(1, 5000) i;
ANALYZE t;
CREATE FUNCTION pg_temp.keep(text, text) RETURNS text LANGUAGE sql IMMUTABLE STRICT AS 'SELECT $1';
CREATE AGGREGATE pg_temp.first(text) (sfunc = pg_temp.keep, stype = text);
SET max_parallel_workers_per_gather = 0;
SELECT sum(r), length(string_agg(x, ',' ORDER BY id DESC)) FROM t;
WITH s AS MATERIALIZED (SELECT g, array_agg(id ORDER BY id DESC) a, pg_temp.first(x) FROM t GROUP BY g) SELECT g, a[1], first FROM s WHERE g = 1;
WITH s AS MATERIALIZED (SELECT g, array_agg(id ORDER BY id DESC) a, array_agg(x) b FROM t GROUP BY g) SELECT g, a[1], b[1] FROM s WHERE g = 1;
WITH s AS MATERIALIZED (SELECT u, array_agg(id ORDER BY id DESC) a FROM t GROUP BY u) SELECT u, a[1] FROM s WHERE u = 1;
