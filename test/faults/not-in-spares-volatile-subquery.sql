-- A NULL in the list must not spare the calls of a subquery that NOT IN filters.
CREATE TABLE a AS SELECT nullif(g % 2000, 7) AS k FROM generate_series(1, 60000) g;
ANALYZE a;
CREATE SEQUENCE calls;
SET work_mem = '64kB';
SELECT count(*) FROM (SELECT k, count(*) AS n FROM a GROUP BY k) g
WHERE k NOT IN (SELECT k FROM a) AND n + 0 * nextval('calls') > 0;
SELECT currval('calls');
