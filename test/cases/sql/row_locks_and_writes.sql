-- Joins under row locks, UPDATE, DELETE and MERGE touch exactly the joined
-- rows and never read their own output.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE acct AS SELECT g AS id, nullif(g % 200, 0) AS k, 0 AS bal FROM generate_series(1,4000) g;
CREATE TABLE delta AS SELECT g * 3 AS k, g AS amt FROM generate_series(1,80) g;
ANALYZE acct, delta;
BEGIN;
SELECT 'lock both', count(*), sum(id * amt) FROM (SELECT a.id, d.amt FROM acct a JOIN delta d USING (k) FOR UPDATE) x;
SELECT 'lock one', count(*), count(amt) FROM (SELECT a.id, d.amt FROM acct a LEFT JOIN delta d USING (k) FOR SHARE OF a) x;
SELECT 'lock beside a subquery', count(*), sum(n) FROM
  (SELECT a.id, d.n FROM acct a JOIN (SELECT k, count(*) AS n FROM delta GROUP BY k) d USING (k) FOR NO KEY UPDATE OF a SKIP LOCKED) x;
COMMIT;
WITH u AS (UPDATE acct a SET bal = bal + d.amt, k = a.k + 3 FROM delta d WHERE a.k = d.k RETURNING a.id, a.k, d.amt)
SELECT 'update the key', count(*), sum(hashtext(u::text)) FROM u;
WITH u AS (UPDATE delta d SET amt = amt + 1000 FROM acct a WHERE a.k = d.k RETURNING d.k, d.amt)
SELECT 'many matches, one update', count(*), sum(amt) FROM u;
UPDATE acct SET bal = bal + (SELECT count(*) FROM acct x JOIN delta d USING (k) WHERE x.bal > 0) WHERE id % 500 = 1;
WITH d AS (DELETE FROM acct WHERE id % 2 = 0 AND k NOT IN (SELECT k FROM delta) RETURNING id) SELECT 'delete not in', count(*), sum(id) FROM d;
WITH d AS (DELETE FROM acct a USING delta d WHERE a.k = d.k AND d.amt % 5 = 0 RETURNING a.id) SELECT 'delete using', count(*), sum(id) FROM d;
INSERT INTO acct SELECT a.id + 10000, a.k, a.bal FROM acct a JOIN delta d USING (k);
MERGE INTO acct a USING delta d ON a.k = d.k
  WHEN MATCHED AND a.id % 7 = 0 THEN DELETE
  WHEN MATCHED THEN UPDATE SET bal = a.bal - d.amt
  WHEN NOT MATCHED THEN INSERT VALUES (20000 + d.k, d.k, d.amt);
SELECT verify_plans($$
  SELECT 'final', count(*), sum(hashtext(a::text)) FROM acct a
$$);

SELECT planned('INSERT INTO acct SELECT a.* FROM acct a JOIN delta d USING (k)');
