-- Since 16, a cursor over DISTINCT of a fixed column is a Limit over a scan, and can be read backward.
CREATE TABLE v AS SELECT g AS n, g % 10 AS k FROM generate_series(1, 20000) g;
CREATE TABLE d AS SELECT generate_series(0, 9) AS k;
ANALYZE v, d;
BEGIN;
DECLARE c CURSOR FOR SELECT DISTINCT n FROM v WHERE n = 5 AND k NOT IN (SELECT k + 100 FROM d);
FETCH c;
FETCH c;
SELECT :SERVER_VERSION_NUM >= 160000 AS can_go_back \gset
\if :can_go_back
FETCH BACKWARD 1 c;
\endif
ROLLBACK;
