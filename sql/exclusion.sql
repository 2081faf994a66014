-- hashrel.excluded_query_ids leaves the listed statements, and no others, to core.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
SET client_min_messages = error;
DROP EXTENSION IF EXISTS hashrel;
CREATE EXTENSION hashrel;
RESET client_min_messages;
SET compute_query_id = on;

CREATE FUNCTION id_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || statement INTO plan;
  RETURN plan->0->>'Query Identifier';
END $$;

CREATE FUNCTION uses_hashrel(statement text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
  RETURN plan LIKE '%"Custom Plan Provider"%';
END $$;

CREATE TABLE statements (name text, statement text);
INSERT INTO statements VALUES
  ('join', 'SELECT s.v FROM large s JOIN small b USING (k) WHERE b.v = 1'),
  ('aggregate', 'SELECT k, sum(v) FROM large GROUP BY k'),
  ('subquery', 'SELECT (SELECT s.k FROM large s WHERE s.id = b.v) FROM small b'),
  ('NOT IN', 'SELECT v FROM large WHERE k NOT IN (SELECT id FROM small)');

-- For each listed statement, those that are planned without hashrel.
CREATE FUNCTION left_to_core(ids text) RETURNS text LANGUAGE sql AS $$
  SELECT set_config('hashrel.excluded_query_ids', ids, false);
  SELECT string_agg(name, ', ' ORDER BY name COLLATE "C") FROM statements WHERE NOT uses_hashrel(statement);
$$;
SELECT left_to_core('');
SELECT name, left_to_core(id_of(statement)) FROM statements;
SELECT left_to_core(string_agg(id_of(statement), ' , ') || ',9223372036854775807,-9223372036854775808,')
FROM statements;

-- The functions that explain say so.
SELECT taken, replace(reason, id_of(statement), 'N'), setting
FROM statements, hashrel_explain_aggregates(statement);

-- Constants are no part of an id, and the setting itself stays on.
SELECT id_of(statement) AS join_id, statement AS join FROM statements WHERE name = 'join' \gset
SET hashrel.excluded_query_ids = 1, :join_id, -1;
SELECT uses_hashrel(replace(:'join', '= 1', '= 2')), current_setting('hashrel.enabled');

-- A prepared statement follows the list, on rollback too.
RESET hashrel.excluded_query_ids;
PREPARE prepared AS :join;
SELECT executed('EXECUTE prepared');
BEGIN;
SET LOCAL hashrel.excluded_query_ids = :join_id;
SELECT executed('EXECUTE prepared');
ROLLBACK;
SELECT executed('EXECUTE prepared');

-- What is planned while an excluded statement is planned goes by its own id.
CREATE FUNCTION nested(fail boolean) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RAISE NOTICE 'nested join uses hashrel: %', uses_hashrel('SELECT FROM large JOIN small USING (k)');
  RETURN 1 / (NOT fail)::int;
END $$;
\set outer 'SELECT s.v FROM large s JOIN small b USING (k) WHERE b.v = nested(false)'
SELECT id_of(:'outer') AS outer_id \gset
SET hashrel.excluded_query_ids = :outer_id;
SELECT uses_hashrel(:'outer');

-- An error while it is planned does not leave hashrel off.
SELECT uses_hashrel(replace(:'outer', 'false', 'true'));
SELECT uses_hashrel(:'join');

\set VERBOSITY default
SET hashrel.excluded_query_ids = '12, twelve, 13';
SET hashrel.excluded_query_ids = '12 13';
SET hashrel.excluded_query_ids = '9223372036854775808';
SET hashrel.excluded_query_ids = 0;
DROP EXTENSION hashrel;
