-- A side that turns out empty, all NULL or a single key changes a join's
-- answer only as SQL says, whatever was true the run before.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s AS SELECT g AS id, CASE WHEN g % 31 <> 0 THEN g % 100 END AS k FROM generate_series(1,3000) g;
-- Set 0 is empty, 1 has only NULLs, 2 one row, 3 one key many times, 4 every
-- key once, 5 no key that matches.
CREATE TABLE b (pick int, k int);
INSERT INTO b SELECT 1, NULL::int FROM generate_series(1,40) UNION ALL SELECT 2, 7 UNION ALL SELECT 3, 7 FROM generate_series(1,40)
    UNION ALL SELECT 4, g FROM generate_series(0,99) g UNION ALL SELECT 5, g FROM generate_series(500,540) g;
CREATE TABLE d AS SELECT g AS k FROM generate_series(0,49) g;
ANALYZE s, b, d;
CREATE VIEW answers AS SELECT pos, p,
  (SELECT count(*) FROM s JOIN b ON b.k = s.k AND pick = p) AS inner_join,
  (SELECT count(*) || '/' || count(b.pick) FROM s LEFT JOIN b ON b.k = s.k AND pick = p) AS left_join,
  (SELECT count(*) || '/' || count(s.id) FROM s FULL JOIN (SELECT k FROM b WHERE pick = p) z ON z.k = s.k) AS full_join,
  (SELECT count(*) FROM s JOIN b ON b.k IS NOT DISTINCT FROM s.k AND pick = p) AS null_safe,
  (SELECT count(*) FROM s WHERE k IN (SELECT k FROM b WHERE pick = p)) AS semi,
  (SELECT count(*) FROM s WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k AND pick = p)) AS anti,
  (SELECT count(*) FROM s WHERE k NOT IN (SELECT k FROM b WHERE pick = p)) AS not_in,
  (SELECT count(*) || '/' || count(d.k) FROM s LEFT JOIN d USING (k) WHERE NOT EXISTS (SELECT FROM b WHERE b.k = d.k AND pick = p)) AS anti_above_left,
  (SELECT count(*) || '/' || count(s.id) FROM (s JOIN b ON b.k = s.k AND pick = p) RIGHT JOIN d ON d.k = s.k) AS below_right,
  (SELECT count(*) FROM s JOIN (SELECT coalesce(max(k), 3) m FROM b WHERE pick = p) z ON z.m = s.k) AS aggregated
  FROM unnest(ARRAY[0, 4, 1, 2, 0, 3, 5, 4, 0]) WITH ORDINALITY u(p, pos);
SELECT verify_plans($$
  SELECT * FROM answers ORDER BY pos
$$);
PREPARE anti(int) AS SELECT 'prepared', $1, count(*), count(d.k) FROM s LEFT JOIN d USING (k) WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k AND pick = $1);
EXECUTE anti(0); EXECUTE anti(4); EXECUTE anti(1); EXECUTE anti(3); EXECUTE anti(0); EXECUTE anti(2);
DELETE FROM b;
EXECUTE anti(4);
SELECT verify_plans($$
  SELECT * FROM answers WHERE pos = 2
$$);

SELECT plans_with('BroadcastHashJoin');
