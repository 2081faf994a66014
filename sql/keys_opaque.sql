-- Keys that only their own functions can hash and compare.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- In each, equal values are stored differently on the two sides.
SELECT verify_key('k::numeric(10, 0)', 'k::numeric(10, 3)');
SELECT verify_key($$jsonb_build_object('k', k)$$, $$jsonb_build_object('k', k * 1.0)$$);
SELECT verify_key('ARRAY[k, NULL]::numeric[]', 'ARRAY[k * 1.0, NULL]');
SELECT verify_key($$k * interval '1 day'$$, $$k * interval '24 hours'$$);
SELECT verify_key('numrange(k, 1000)', 'numrange(k * 1.0, 1000)');
CREATE TYPE pair AS (n numeric, t text);
SELECT verify_key($$(k, 'x')::pair$$, $$(k * 1.0, 'x')::pair$$);

SELECT verify_join_types('large', 'small', 's.k::numeric = b.k * 1.0 AND s.v = b.v');

-- A user's own equality on a built-in type is not taken for the built-in one.
CREATE FUNCTION same_hundreds(int, int) RETURNS bool LANGUAGE plpgsql IMMUTABLE STRICT
AS 'BEGIN RETURN $1 / 100 = $2 / 100; END';
CREATE FUNCTION hash_hundreds(int) RETURNS int LANGUAGE plpgsql IMMUTABLE STRICT
AS 'BEGIN RETURN hashint4($1 / 100); END';
CREATE OPERATOR === (FUNCTION = same_hundreds, LEFTARG = int, RIGHTARG = int,
  COMMUTATOR = ===, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES);
CREATE OPERATOR CLASS hundreds_ops FOR TYPE int USING hash AS
  OPERATOR 1 ===, FUNCTION 1 hash_hundreds(int);
SELECT verify($$SELECT s.id, b.id AS b_id FROM large s JOIN small b
  ON s.k === b.k AND b.id < 4$$, 'Hashed Relation');

-- Polymorphic functions can learn the types of their arguments.
CREATE FUNCTION same_array(a anyarray, b anyarray) RETURNS bool
LANGUAGE plpgsql IMMUTABLE STRICT AS $$ BEGIN RETURN a = b; END $$;
CREATE FUNCTION hash_first(a anyarray) RETURNS int
LANGUAGE plpgsql IMMUTABLE STRICT AS $$ BEGIN RETURN hashtext(a[1]::text); END $$;
CREATE OPERATOR ==== (leftarg = anyarray, rightarg = anyarray, function = same_array,
  commutator = ====, restrict = eqsel, join = eqjoinsel, hashes);
CREATE OPERATOR CLASS same_array_ops FOR TYPE anyarray USING hash AS
  OPERATOR 1 ====, FUNCTION 1 hash_first(anyarray);
SELECT verify_against(
  'SELECT s.id FROM large s JOIN small b ON ARRAY[coalesce(s.k, 0), s.v] ====
   ARRAY[coalesce(b.k, -1), b.v]',
  'SELECT s.id FROM large s JOIN small b ON s.k = b.k AND s.v = b.v');

-- Not every server has citext or ICU, so these print only if they fail.
SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citext') AS has_citext,
  EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu')
  AS has_icu \gset
SELECT verify_key('k::text') AS as_text \gset
\echo :as_text
\if :has_citext
CREATE EXTENSION citext;
SELECT result FROM verify_key($$('key' || k)::citext$$, $$('KEY' || k)::citext$$) result
WHERE result <> :'as_text';
DROP EXTENSION citext;
\endif
\if :has_icu
SET client_min_messages = warning;
CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary',
  deterministic = false);
SELECT result FROM verify_key($$('key' || k) COLLATE caseless$$,
  $$('KEY' || k) COLLATE caseless$$) result
WHERE result <> :'as_text';
\endif
