-- On 15, hashbpcharextended() hashes the padding under a nondeterministic collation; hashbpchar() and = do not.
CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE a (code char(5) COLLATE ci);
CREATE TABLE b (code char(9) COLLATE ci);
INSERT INTO a SELECT 'k' || g % 500 FROM generate_series(1, 20000) g;
INSERT INTO b SELECT 'K' || g FROM generate_series(0, 499) g;
ANALYZE a, b;
SELECT count(*) FROM a JOIN b USING (code);
SELECT count(*) FROM (SELECT code FROM (SELECT code FROM a UNION ALL SELECT code FROM b) u GROUP BY code) g;
SELECT sum((SELECT count(*) FROM a WHERE a.code = b.code)) FROM b;
