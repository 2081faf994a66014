-- The rows of hashrel_explain() for joins and subqueries.
\set ECHO none
\set SHOW_CONTEXT never
CREATE FUNCTION explained_joins(query text)
RETURNS TABLE (relations text, join_type text, method text, taken bool, reason text, setting text)
LANGUAGE sql AS $$
  SELECT * FROM hashrel_explain(query) WHERE method !~ 'Batch|Seq Scan|Sort|Agg|SetOp'
$$;
\set ECHO all
