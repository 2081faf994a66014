\echo Use "ALTER EXTENSION hashrel UPDATE" to load this file. \quit

COMMENT ON EXTENSION hashrel IS
'faster joins and aggregates for ordinary heap tables';

CREATE FUNCTION hashrel_compare(query text, runs integer DEFAULT 3,
                                OUT stock_ms numeric, OUT hashrel_ms numeric,
                                OUT speedup numeric, OUT node_ran boolean,
                                OUT same_rows boolean, OUT row_count bigint)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION hashrel_compare(text, integer) IS
'runs a read-only query with hashrel off and on, and compares times and rows';

CREATE FUNCTION hashrel_stat(OUT joins bigint, OUT rows_built bigint,
                             OUT rows_streamed bigint,
                             OUT underestimated_builds bigint,
                             OUT tables_looked_up bigint,
                             OUT tables_scanned bigint, OUT index_lookups bigint,
                             OUT aggregates bigint, OUT rows_aggregated bigint,
                             OUT subquery_cache_hits bigint,
                             OUT hashed_searches bigint,
                             OUT spills bigint, OUT spill_bytes bigint,
                             OUT stats_reset timestamptz, OUT unavailable text)
AS 'MODULE_PATHNAME' LANGUAGE C PARALLEL SAFE;

CREATE VIEW pg_stat_hashrel AS
SELECT current_database() AS datname, * FROM hashrel_stat();

GRANT SELECT ON pg_stat_hashrel TO PUBLIC;

COMMENT ON VIEW pg_stat_hashrel IS
'what hashrel has done in this database since the counters were reset';

CREATE FUNCTION hashrel_stat_reset() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;

REVOKE ALL ON FUNCTION hashrel_stat_reset() FROM PUBLIC;

COMMENT ON FUNCTION hashrel_stat_reset() IS
'zeroes the counters of pg_stat_hashrel for this database';

CREATE FUNCTION hashrel_explain_aggregates(query text)
RETURNS TABLE (relations text, step text, taken boolean, reason text, setting text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

COMMENT ON FUNCTION hashrel_explain_aggregates(text) IS
'says for each aggregation of a statement whether hashrel runs it, and why';
