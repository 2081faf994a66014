-- Within one row policy, a condition with a subquery still guards a later, dearer one that divides.
SET max_parallel_workers_per_gather = 0;
CREATE TABLE o AS SELECT g AS id, g % 10 AS d FROM generate_series(1,20) g;
CREATE TABLE a AS SELECT g AS id, g % 10 AS d FROM generate_series(1,3000) g;
CREATE TABLE b AS SELECT generate_series(1,3000) AS id;
CREATE TABLE usable AS SELECT g % 9 + 1 AS d FROM generate_series(1,7000) g;
ANALYZE o, a, b, usable;
ALTER TABLE o ENABLE ROW LEVEL SECURITY;
CREATE POLICY p ON o USING ((SELECT count(*) FROM usable WHERE usable.d = o.d) > 0
  AND (SELECT count(*) FROM a JOIN b USING (id) WHERE a.d <= o.d) / o.d > 1);
GRANT SELECT ON o, a, b, usable TO reader;
SET ROLE reader;
SELECT count(*) FROM o;
RESET ROLE;
