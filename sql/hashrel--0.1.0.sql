\echo Use "CREATE EXTENSION hashrel" to load this file. \quit

CREATE FUNCTION hashrel_explain(query text)
RETURNS TABLE (relations text, join_type text, method text, taken boolean,
               reason text, setting text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

COMMENT ON FUNCTION hashrel_explain(text) IS
'plans a statement and tells for each join whether hashrel took it, and why not';

CREATE FUNCTION hashrel_status(OUT version text, OUT preloaded boolean,
                               OUT hook_active boolean, OUT advice text)
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION hashrel_status() IS
'tells whether hashrel is at work in this connection and will be in new ones';

-- The call also makes sure that the library is loaded in this connection.
CREATE FUNCTION hashrel_warn_unless_preloaded() RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C;
SELECT hashrel_warn_unless_preloaded();
DROP FUNCTION hashrel_warn_unless_preloaded();
