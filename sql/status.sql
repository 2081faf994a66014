-- hashrel_status(), and what CREATE EXTENSION says about later connections.
-- Assumes that hashrel is not in shared_preload_libraries.
\pset format unaligned
\pset tuples_only on
BEGIN;
SET client_min_messages = warning;
DROP EXTENSION IF EXISTS hashrel;
CREATE ROLE "regress_Hashrel admin" SUPERUSER;
CREATE ROLE regress_hashrel_plain;
SET SESSION AUTHORIZATION "regress_Hashrel admin";

-- The statement keeps the other preloads, each a literal of its own.
ALTER DATABASE :"DBNAME"
  SET session_preload_libraries = auto_explain, '$libdir/it''s, odd', not_hashrel;
SET check_function_bodies = off;
CREATE EXTENSION hashrel;
SELECT name FROM pg_settings WHERE name = 'hashrel.enabled';
SELECT count(*) FROM pg_proc WHERE proname = 'hashrel_warn_unless_preloaded';
SELECT version = extversion, preloaded, hook_active
FROM hashrel_status(), pg_extension WHERE extname = 'hashrel';

-- This session's value does not count.
SET session_preload_libraries = hashrel;
SELECT preloaded FROM hashrel_status();

-- Others learn nothing about the list.
SET ROLE regress_hashrel_plain;
SELECT preloaded, hook_active, advice FROM hashrel_status();
RESET ROLE;

-- Following the advice works for new connections, and then there is no warning.
SELECT substring(advice FROM 'ALTER .*') FROM hashrel_status() \gexec
SELECT preloaded, advice FROM hashrel_status();
DROP EXTENSION hashrel;
CREATE EXTENSION hashrel;

-- A role's setting overrides the database's, but only for that role.
ALTER ROLE regress_hashrel_plain SET session_preload_libraries = auto_explain;
SELECT preloaded FROM hashrel_status();
ALTER ROLE SESSION_USER SET session_preload_libraries = '';
SELECT preloaded, advice FROM hashrel_status();
SELECT substring(advice FROM 'ALTER .*') FROM hashrel_status() \gexec
SELECT preloaded FROM hashrel_status();

-- The library has several spellings.
ALTER ROLE SESSION_USER IN DATABASE :"DBNAME"
  SET session_preload_libraries = '$libdir/hashrel';
SELECT preloaded FROM hashrel_status();
ALTER ROLE SESSION_USER IN DATABASE :"DBNAME"
  SET session_preload_libraries = '/opt/my libraries/hashrel.so', auto_explain;
SELECT preloaded FROM hashrel_status();

-- A list of query ids needs ids.
SET hashrel.excluded_query_ids = 1;
SET compute_query_id = off;
SELECT substring(advice FROM '^.*? off\.') FROM hashrel_status();
RESET compute_query_id;

-- Switched off, the hook is still called.
SET hashrel.enabled = off;
SET enable_hashjoin = off;
SET hashrel.enable_aggregate = off;
SET hashrel.enable_subqueries = off;
SET enable_hashagg = off;
SELECT hook_active, advice FROM hashrel_status();
ROLLBACK;
