-- Nothing is evaluated for a row that core does not evaluate it for.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- "word" is a number except where "kind" is NULL or 9.
CREATE TABLE s AS SELECT id, k, nullif(id % 10, 0) AS kind,
  CASE WHEN id % 10 = 0 THEN 'n/a' ELSE v::text END AS word,
  CASE WHEN id % 10 = 9 THEN 'n/a' ELSE nullif(v, 0)::text END AS other
FROM large;
ANALYZE s;

-- A key after one that is NULL, on either side.
SELECT verify('SELECT s.id FROM s JOIN small b ON s.kind = b.v AND s.word::int = b.id');
SELECT verify('SELECT s.id FROM s JOIN small b ON s.kind + 0 = b.v AND s.k = b.k AND s.word::int = b.id % 7');
SELECT verify('SELECT l.id FROM large l JOIN s ON s.kind = l.v AND s.word::int = l.k AND s.id < 99',
  'Build Side');

-- A null-safe equality that can fail, behind a key or another condition.
SELECT verify('SELECT s.id, b.id AS b_id FROM s LEFT JOIN small b
  ON s.kind = b.v AND s.other::int IS NOT DISTINCT FROM b.id');
SELECT verify('SELECT s.id FROM s JOIN small b
  ON s.kind IS NOT DISTINCT FROM b.v AND s.other::int IS NOT DISTINCT FROM b.id AND b.id < 9');

-- Alone, it is still a key.
SELECT verify('SELECT s.id FROM s JOIN small b ON s.k + 1 IS NOT DISTINCT FROM b.k AND b.id < 9');
-- So it is in a full join, which has no other way to run.
SELECT verify_against(
  'SELECT s.id, b.id AS b_id FROM s FULL JOIN small b ON s.id < b.id AND s.k + 1 IS NOT DISTINCT FROM b.k',
  'SELECT s.id, b.id AS b_id FROM s FULL JOIN small b ON s.id < b.id AND ARRAY[s.k + 1] = ARRAY[b.k]');

-- A volatile call in a subquery sees every row, whether or not it finds a partner.
CREATE SEQUENCE calls;
CREATE FUNCTION count_calls(condition text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  first bigint := nextval('calls');
  joins text := executed('SELECT count(*) FROM s JOIN small b USING (k) WHERE ' || condition);
BEGIN
  RETURN format('%s calls %s', nextval('calls') - first - 1, joins);
END $$;
SELECT count_calls($$(SELECT nextval('calls') + s.id) > 0$$);
SELECT count_calls($$EXISTS (SELECT FROM generate_series(1, 1 + 0 * nextval('calls') * s.id) OFFSET 0)$$);

-- Also in a partition that has no partner, and beside an input that a filter empties.
CREATE TABLE parted (id int, v int) PARTITION BY LIST (v);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES IN (0, 1, 2, 3, 4);
CREATE TABLE parted_high PARTITION OF parted FOR VALUES IN (5, 6);
INSERT INTO parted SELECT id, v FROM large;
ANALYZE parted;
SELECT FROM setval('calls', 1);
SELECT executed($$SELECT count(*) FROM parted p JOIN small b USING (v)
  WHERE (SELECT nextval('calls') + p.id) > 0$$), currval('calls') - 1;
SET join_collapse_limit = 1;
SELECT FROM setval('calls', 1);
SELECT executed($$SELECT count(*) FROM s JOIN small b USING (k) JOIN (VALUES (-1), (-2)) n (id) ON n.id = b.id
  WHERE (SELECT nextval('calls') + s.id) > 0$$), currval('calls') - 1;
RESET join_collapse_limit;

-- Under a LIMIT, a row that would fail is never reached.
SELECT verify('SELECT s.id FROM s JOIN small b ON s.kind = b.id WHERE 100 / (s.id - 500) <= 0 LIMIT 5');
SELECT verify('SELECT s.id FROM s JOIN small b ON s.kind + 0 / (s.id - 501) = b.id LIMIT 5');
SELECT verify('SELECT s.id FROM s JOIN small b ON s.kind = b.id
  WHERE s.id < 500 OR s.k > (SELECT 1 / min(v) FROM small) LIMIT 5');

-- Otherwise it fails, though a later condition would have rejected it.
SELECT count(*) FROM s JOIN small b ON s.kind = b.id WHERE 100 / (s.id - 501) <= 0 AND s.id + 1 + s.id < 99;

-- What is not leakproof does not run before a policy, even if it cannot fail.  If
-- it did, the policy's loops would tell how many hidden rows match.
CREATE ROLE regress_hashrel_prober;
CREATE TABLE notes AS SELECT id % 100 AS k, id % 2 AS team,
  CASE WHEN id % 2 = 0 THEN 'public' ELSE 'secret' END AS note, id % 2 * 7.0 AS amount
FROM generate_series(1, 20000) id;
CREATE TABLE teams AS SELECT 0 AS team, true AS open;
ANALYZE notes, teams;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON notes USING ((SELECT open FROM teams WHERE teams.team = notes.team));
GRANT SELECT ON notes, teams, large TO regress_hashrel_prober;
SET ROLE regress_hashrel_prober;
SET hashrel.enable_subqueries = off;
SELECT condition, executed('SELECT count(*) FROM notes JOIN large b ON notes.k = b.id - 1 WHERE ' || condition),
  scan_of('teams')->'Actual Loops'
FROM unnest(ARRAY[$$note LIKE 'sed%'$$, 'amount = 8', $$lower(note) = 'x'$$]) condition;
RESET hashrel.enable_subqueries;
RESET ROLE;
DROP OWNED BY regress_hashrel_prober;
DROP ROLE regress_hashrel_prober;

-- Toasted values are not fetched for a comparison that their length decides, nor
-- for a runtime filter when a condition is yet to reject them.
CREATE TABLE documents (id int, k int, body text);
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;
INSERT INTO documents SELECT id, k, CASE WHEN id % 2 = 0 THEN k::text ELSE repeat('x', 5000) END
FROM large WHERE id BETWEEN 301 AND 700;
CREATE TABLE titles AS SELECT k::text AS body FROM small WHERE id <= 20;
ANALYZE documents, titles;
CREATE FUNCTION toast_fetches(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  toast oid := reltoastrelid FROM pg_class WHERE oid = 'documents'::regclass;
  before bigint := pg_stat_get_xact_blocks_fetched(toast);
  joins text := executed(query, 'Filtered');
BEGIN
  RETURN format('fetched: %s %s', pg_stat_get_xact_blocks_fetched(toast) > before, joins);
END $$;
SELECT condition, toast_fetches('SELECT id FROM documents d JOIN titles t ON d.k::text = t.body WHERE ' || condition)
FROM unnest(ARRAY[$$d.body = '360'$$, $$d.body NOT IN ('360', '362')$$, $$d.body LIKE '36%'$$]) condition;
SELECT toast_fetches($$SELECT id FROM documents JOIN titles USING (body) WHERE id::text ~ '[02468]$'$$);
