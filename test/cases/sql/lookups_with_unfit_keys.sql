-- Whether a join scans or looks up an indexed table, keys that do not fit the
-- column match nothing and repeated keys match each time.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE big (id int PRIMARY KEY, small int2, code varchar(4), n numeric(6,1), live bool);
INSERT INTO big SELECT g, CASE g WHEN 1 THEN 32767 WHEN 2 THEN -32768 ELSE nullif(g % 900, 5) END, 'c' || g % 1000, g % 500 * 0.5, g % 3 <> 0 FROM generate_series(1,8000) g;
CREATE INDEX ON big (small DESC, id);
CREATE INDEX ON big (code);
CREATE INDEX ON big (n) WHERE live;
CREATE TABLE want (pos int, k int8, code text, n numeric);
INSERT INTO want VALUES (1, 7, 'c7', 3.5), (2, 7, 'c7', 3.50), (3, 65543, 'c1234', 3.54), (4, 4294967303, 'c123', 1e20), (5, 40000, 'c7 ', 'NaN'),
                        (6, -40000, '', 0), (7, NULL, NULL, NULL), (8, 32767, 'C7', 249.5), (9, 5, 'c999', -0.5);
ANALYZE big, want;
UPDATE big SET small = 8 WHERE id = 907;
DELETE FROM big WHERE id = 1807;
CREATE VIEW answers AS
            SELECT 'a primary key' AS what, pos, id FROM want LEFT JOIN big ON big.id = want.k
  UNION ALL SELECT 'b narrow column', pos, id FROM want LEFT JOIN big ON big.small = want.k
  UNION ALL SELECT 'c null-safe', pos, id FROM want JOIN big ON big.small IS NOT DISTINCT FROM want.k
  UNION ALL SELECT 'd short string', pos, id FROM want LEFT JOIN big ON big.code = want.code
  UNION ALL SELECT 'e partial index', pos, id FROM want LEFT JOIN big ON big.n = want.n AND live
  UNION ALL SELECT 'f outside the partial index', pos, id FROM want JOIN big ON big.n = want.n
  UNION ALL SELECT 'g extra condition', pos, id FROM want LEFT JOIN big ON big.small = want.k AND big.id > pos * 3000
  UNION ALL SELECT 'h semi', pos, 0 FROM want WHERE k IN (SELECT small FROM big)
  UNION ALL SELECT 'i anti', pos, 0 FROM want WHERE NOT EXISTS (SELECT FROM big WHERE big.small = want.k);
SELECT verify_plans($$
  SELECT what, count(*), count(id), sum(pos), sum(pos::int8 * id) FROM answers GROUP BY what ORDER BY what
$$);
-- The statistics now promise nine keys, and there are thousands.
INSERT INTO want SELECT g, g * 7 % 1100, 'c' || g % 1200, g % 600 * 0.25 FROM generate_series(10,2500) g;
SELECT verify_plans($$
  SELECT what, count(*), count(id), sum(pos), sum(pos::int8 * id) FROM answers GROUP BY what ORDER BY what
$$);
SELECT verify_plans($$
  SELECT 'ordered and cut', pos, id FROM want JOIN big ON big.small = want.k ORDER BY id DESC, pos LIMIT 5
$$);

SELECT plans_with('BroadcastHashJoin');
