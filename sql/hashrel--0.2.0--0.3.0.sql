\echo Use "ALTER EXTENSION hashrel UPDATE" to load this file. \quit

CREATE FUNCTION hashrel_cache_contents()
RETURNS TABLE (relation regclass, columns text[], bytes bigint, pages bigint,
               stale_share double precision, page_hits bigint, page_misses bigint)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 100;

CREATE VIEW pg_stat_hashrel_cache AS SELECT * FROM hashrel_cache_contents();

GRANT SELECT ON pg_stat_hashrel_cache TO PUBLIC;

COMMENT ON VIEW pg_stat_hashrel_cache IS
'what the column cache has of each table that you may read';

CREATE FUNCTION hashrel_cache_warm(relation regclass, columns text[] DEFAULT NULL)
RETURNS bigint
AS 'MODULE_PATHNAME' LANGUAGE C;

REVOKE ALL ON FUNCTION hashrel_cache_warm(regclass, text[]) FROM PUBLIC;

COMMENT ON FUNCTION hashrel_cache_warm(regclass, text[]) IS
'caches columns of a table, and returns the number of its pages in the cache';

CREATE FUNCTION hashrel_cache_reset() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;

REVOKE ALL ON FUNCTION hashrel_cache_reset() FROM PUBLIC;

COMMENT ON FUNCTION hashrel_cache_reset() IS
'empties the column cache, for all databases';

CREATE FUNCTION hashrel_stat_statements(
    OUT userid oid, OUT dbid oid, OUT toplevel boolean, OUT queryid bigint,
    OUT calls_with bigint, OUT calls_without bigint,
    OUT mean_ms_with double precision, OUT mean_ms_without double precision,
    OUT speedup double precision, OUT enough_calls boolean, OUT nodes text[])
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE VIEW pg_stat_hashrel_statements AS SELECT * FROM hashrel_stat_statements();

GRANT SELECT ON pg_stat_hashrel_statements TO PUBLIC;

COMMENT ON VIEW pg_stat_hashrel_statements IS
'the calls and times of each statement with hashrel and without, while hashrel.track is on';

CREATE FUNCTION hashrel_stat_statements_reset() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;

REVOKE ALL ON FUNCTION hashrel_stat_statements_reset() FROM PUBLIC;

COMMENT ON FUNCTION hashrel_stat_statements_reset() IS
'empties pg_stat_hashrel_statements, for all databases';
