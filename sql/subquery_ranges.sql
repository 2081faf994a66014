-- Subqueries that are searched by inequalities, and as-of lookups.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/repeats.sql

CREATE TABLE rate AS
SELECT id, 340 + id % 35 AS k, nullif(id / 35 * 3, 30) AS since, id / 35 * 3 + id % 40 AS until, id / 400 AS coarse,
       date '2024-01-01' + id / 35 AS day, id / 7.0::float8 AS f
FROM generate_series(1, 2500) id;
ANALYZE rate;
SET enable_memoize = off;

CREATE FUNCTION verify_values(VARIADIC tests text[]) RETURNS TABLE (test text, result text, nearest text)
LANGUAGE plpgsql AS $$
BEGIN
  FOREACH test IN ARRAY tests LOOP
    result := verify_repeats(format('SELECT id, %s AS r FROM o', test));
    nearest := max(node->>'Nearest Rows') FROM nodes() node;
    RETURN NEXT;
  END LOOP;
END $$;

-- Rows come in the table's order where that shows.
SELECT * FROM verify_values(
  '(SELECT count(*) FROM rate WHERE since >= o.id AND since < o.id + 4)',
  '(SELECT array_agg(id) FROM rate WHERE k = o.k AND o.id BETWEEN since AND until)',
  '(SELECT sum(f) FROM rate WHERE since < o.id)',
  'EXISTS (SELECT FROM rate WHERE k = o.k AND since > o.id + 100)',
  '(SELECT id FROM rate WHERE k = o.k AND since > o.id + 195)',
  '(SELECT id FROM rate WHERE since > o.id LIMIT 1)');

-- Among equal values, the sort takes the rows that it takes in stock.
SELECT * FROM verify_values(
  '(SELECT id FROM rate WHERE k = o.k AND since <= o.id ORDER BY since DESC LIMIT 1)',
  '(SELECT id FROM rate WHERE coarse <= o.v ORDER BY coarse DESC LIMIT 1)',
  'ARRAY(SELECT id FROM rate WHERE since > o.id AND id % 9 = o.v ORDER BY since, id DESC LIMIT 7)',
  '(SELECT min(since) FROM rate WHERE k = o.k AND since > o.id)',
  '(SELECT max(day) FROM rate WHERE day < (date ''2024-01-01'' + o.id)::timestamptz)',
  '(SELECT min(since) FROM rate WHERE k = o.k AND since < o.id)',
  '(SELECT max(since) + count(*) FROM rate WHERE k = o.k AND since < o.id)');

-- With an index, which answers a call that meets equal values.
CREATE INDEX ON rate (k, since);
CREATE INDEX ON rate (coarse DESC);
SET enable_sort = off;
SELECT * FROM verify_values(
  '(SELECT id FROM rate WHERE k = o.k AND since <= o.id ORDER BY since DESC LIMIT 1)',
  'ARRAY(SELECT id FROM rate WHERE k = o.k AND since > o.id AND id % 2 = 0 ORDER BY since LIMIT 3)',
  '(SELECT max(since) FROM rate WHERE k = o.k AND since < o.id)',
  '(SELECT id FROM rate WHERE coarse >= o.v ORDER BY coarse LIMIT 1)',
  '(SELECT id FROM rate WHERE k = o.k AND since <= o.id ORDER BY since LIMIT 1)');
RESET enable_sort;

-- Rows that do not fit are hashed by their keys, or left to PostgreSQL.
SET work_mem = '64kB';
SELECT * FROM verify_values(
  '(SELECT sum(f) FROM rate WHERE id % 35 = o.v AND until < o.id)',
  '(SELECT sum(f) FROM rate WHERE until < o.id)');
SET work_mem = '4MB';

-- By cost: few calls stay with the index, and a month of days reads its table a few times.
RESET hashrel.force;
CREATE VIEW as_of AS SELECT l.id, r.f FROM large l LEFT JOIN LATERAL (
  SELECT f FROM rate WHERE k = 340 + l.v AND since <= l.k ORDER BY since DESC LIMIT 1) r ON true;
SELECT verify_repeats('SELECT * FROM as_of');
SELECT verify_repeats('SELECT * FROM as_of WHERE id < 20');
SELECT verify_repeats('SELECT d, (SELECT count(*) FROM large WHERE (id + 1) / 100 = d) FROM generate_series(1, 30) d');
SELECT max((node->>'Actual Loops')::int) FROM nodes() node WHERE node->>'Relation Name' = 'large';
