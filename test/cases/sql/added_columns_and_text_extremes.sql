-- Rows older than a column are aggregated with its first default; min and max
-- of text follow the collation and outlive the page they came from.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE f (id int, junk text, grp int, k int, s text COLLATE "C", icu text COLLATE "und-x-icu", long text COLLATE "C");
INSERT INTO f SELECT g, 'j', g % 4, g % 30, w, w, CASE WHEN g IN (2, 2999) THEN repeat('z', 30000) || g WHEN g = 5 THEN (SELECT 'y' || string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1,400) i) ELSE repeat('m', g % 200) END
  FROM generate_series(1,3000) g, LATERAL (SELECT (ARRAY['apple', 'Zebra', U&'\00C9clair', 'same long prefix ', 'Apple', NULL, 'zoo'])[g % 7 + 1] || g % 97) z(w);
ALTER TABLE f DROP COLUMN junk, ADD COLUMN qty int DEFAULT 6, ADD COLUMN price numeric DEFAULT 2.500, ADD COLUMN tag varchar(9) COLLATE "C" DEFAULT 'old', ADD COLUMN nothing int8;
INSERT INTO f SELECT g, g % 5, g % 30, CASE WHEN g = 3004 THEN '' END, NULL, NULL, nullif(g % 3, 0), nullif(g % 4, 0) * 0.5, CASE WHEN g % 2 = 0 THEN 'new' END, g FROM generate_series(3001,3600) g;
ALTER TABLE f ALTER COLUMN qty SET DEFAULT 100, ADD COLUMN late float8 NOT NULL DEFAULT 0.25;
UPDATE f SET qty = NULL, tag = 'touched' WHERE id % 50 = 0;
INSERT INTO f (id, grp, k) VALUES (3601, 0, 1);
CREATE TABLE d AS SELECT g AS k, ('n' || g)::char(6) COLLATE "C" AS name FROM generate_series(0,19) g;
ALTER TABLE d ADD COLUMN zone text DEFAULT 'north', ADD COLUMN factor numeric(4,1) DEFAULT 1.5;
INSERT INTO d VALUES (20, 'n2 x', 'south', 2), (21, NULL, NULL, NULL);
ANALYZE f, d;
SELECT verify_plans($$
  SELECT 'whole table', count(*), count(qty), sum(qty), avg(price), min(tag), max(tag), count(nothing), sum(late), sum(qty * price) FROM f
$$);
SELECT verify_plans($$
  SELECT 'old rows only', count(qty), sum(price), max(tag), sum(nothing) FROM f WHERE id < 50
$$);
SELECT verify_plans($$
  SELECT 'as keys', tag, qty, count(*), sum(price) FROM f GROUP BY tag, qty ORDER BY tag, qty
$$);
SELECT verify_plans($$
  SELECT 'as filters', grp, count(*) FILTER (WHERE tag = 'old'), sum(id) FILTER (WHERE qty IS NULL), sum(late) FILTER (WHERE price > 2) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'over a join', zone, count(*), sum(qty * factor), avg(price), min(tag) FROM f LEFT JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);
SELECT verify_plans($$
  SELECT 'collations', grp, quote_nullable(min(s)), max(s), min(icu), max(icu), max(icu COLLATE "C"), max(s COLLATE "und-x-icu") FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'long common prefix', min(s), max(s) FROM f WHERE s LIKE 'same%'
$$);
SELECT verify_plans($$
  SELECT 'compressed and out of line', grp, length(max(long)), md5(max(long)), length(min(long)) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'computed and growing', grp, max((repeat('q', id / 10) || id) COLLATE "C") = repeat('q', max(id) / 10) || max(id), min(upper(s) || tag) FROM f GROUP BY grp ORDER BY grp
$$);
SELECT verify_plans($$
  SELECT 'text over a join', zone, min(name), max(name), max(icu), md5(max(long)) FROM f JOIN d USING (k) GROUP BY zone ORDER BY zone
$$);

SELECT plans_with('BatchAggregate');
