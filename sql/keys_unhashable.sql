-- Equalities that are marked hashable, but that hashing would get wrong.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- "?" stands for a name that is in another case on each side.
CREATE FUNCTION verify_null_safe(key text, build_key text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format('CREATE TABLE s AS SELECT id, %s AS k FROM large WHERE id <= 400',
                 replace(key, '?', $n$('name' || k % 20)::name$n$));
  EXECUTE format('CREATE TABLE b AS SELECT %s AS k FROM small WHERE id %% 25 = 0',
                 replace(coalesce(build_key, key), '?', $n$('NAME' || k % 20)::name$n$));
  ANALYZE s (id);
  result := verify('SELECT s.id FROM s JOIN b ON s.k IS NOT DISTINCT FROM b.k');
  DROP TABLE s, b;
  RETURN result;
END $$;

SELECT verify_null_safe('?');
SELECT verify_null_safe('lower(?)');

-- The hash function of name ignores the collation.  That of text does not.
-- Not every server has ICU, so these print only if they fail.
SELECT EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname = 'und-x-icu')
  AS has_icu \gset
\if :has_icu
SET client_min_messages = warning;
CREATE COLLATION anycase (provider = icu, locale = '@colStrength=secondary',
  deterministic = false);
CREATE DOMAIN label AS name COLLATE anycase;
CREATE TYPE tagged AS (n int, tag name COLLATE anycase);
CREATE TYPE labels AS RANGE (subtype = name, collation = anycase);
DO $$
DECLARE
  key text;
  hashed text := verify_null_safe('lower(?)');
  declined text := replace(hashed, 'Inner', 'no hashrel');
BEGIN
  ASSERT verify_null_safe('?::text COLLATE anycase') = hashed;
  ASSERT verify_null_safe('? COLLATE anycase', '?::text COLLATE anycase') = declined;
  FOREACH key IN ARRAY ARRAY[
    '? COLLATE anycase', '?::label', 'ARRAY[?] COLLATE anycase', '(1, ?)::tagged',
    'ARRAY[(1, ?)::tagged]', 'labels(?, NULL)', 'labels_multirange(labels(?, NULL))']
  LOOP
    ASSERT verify_null_safe(key) = declined, key;
  END LOOP;

  -- The same holds for the list of a NOT IN.
  CREATE TABLE named AS SELECT id, k, v, ('n' || v)::label AS label FROM small;
  ASSERT verify($q$SELECT id FROM named s WHERE label NOT IN
    (SELECT label FROM named l WHERE l.id = s.k)$q$)
    LIKE 'rows as stock: % [no hashrel]';
END $$;
\endif

-- There is no hash function for money, nor for an operator that is in no class.
CREATE TYPE prices AS RANGE (subtype = money);
SELECT verify_null_safe('prices(k::money, NULL)');
CREATE OPERATOR === (leftarg = numeric, rightarg = numeric, function = numeric_eq, hashes);
SELECT verify($$SELECT s.id FROM large s JOIN small b ON s.k::numeric === b.k::numeric
  OR (s.k::numeric IS NULL AND b.k::numeric IS NULL) WHERE s.id <= 400$$);
