-- UPDATE ... FROM and DELETE ... USING change, count, return and trigger on
-- each target row once, however many rows match it.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE acct (id int, k int, v int) PARTITION BY RANGE (k);
CREATE TABLE acct_low PARTITION OF acct FOR VALUES FROM (0) TO (100);
CREATE TABLE acct_rest (v int, k int, id int);
ALTER TABLE acct ATTACH PARTITION acct_rest DEFAULT;
INSERT INTO acct SELECT g, CASE WHEN g % 89 <> 0 THEN g % 200 END, g FROM generate_series(1,4000) g;
CREATE TABLE plain AS SELECT * FROM acct;
-- Any one of the matching rows may be used, so all rows of a key carry the
-- same amount.
CREATE TABLE src AS SELECT nullif(g % 70 * 2, 10) AS k, g % 70 + 1 AS amount, g AS n FROM generate_series(1,300) g;
CREATE TABLE d AS SELECT g % 40 AS amount FROM generate_series(1,80) g;
CREATE TABLE fired (op text, id int);
CREATE FUNCTION remember() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO fired VALUES (TG_WHEN || ' ' || TG_OP, OLD.id); RETURN coalesce(NEW, OLD); END $$;
CREATE TRIGGER early BEFORE UPDATE OR DELETE ON plain FOR EACH ROW EXECUTE FUNCTION remember();
CREATE TRIGGER late AFTER UPDATE OR DELETE ON plain FOR EACH ROW EXECUTE FUNCTION remember();
ANALYZE acct, plain, src, d;
WITH w AS (UPDATE plain p SET v = v + amount FROM src WHERE src.k = p.k RETURNING p.id, p.v, amount)
SELECT 'update', count(*), count(DISTINCT id), sum(v), sum(amount) FROM w;
UPDATE plain p SET v = -v FROM src JOIN d USING (amount) WHERE src.k = p.k AND src.n > p.id % 400;
\echo rows :ROW_COUNT
WITH w AS (DELETE FROM plain p USING src WHERE src.k = p.k AND p.id % 3 = 0 RETURNING p.id, src.amount) SELECT 'delete', count(*), count(DISTINCT id), sum(amount) FROM w;
SELECT verify_plans($$
  SELECT 'triggers', op, count(*), count(DISTINCT id) FROM fired GROUP BY op ORDER BY op
$$);
WITH w AS (UPDATE plain p SET v = q.v FROM plain q WHERE q.id = p.id - 1 RETURNING p.v) SELECT 'reads old values', count(*), sum(v) FROM w;
WITH w AS (UPDATE plain p SET v = (SELECT count(*) FROM src WHERE src.k = p.k) WHERE id < 500 RETURNING v) SELECT 'subquery in set', count(v), sum(v) FROM w;
WITH w AS (UPDATE acct a SET k = a.k + 60 FROM src WHERE src.k = a.k RETURNING a.tableoid::regclass::text AS part, a.id, a.k)
SELECT 'moved onto other keys', part, count(*), count(DISTINCT id), sum(k) FROM w GROUP BY part ORDER BY part;
WITH w AS (DELETE FROM acct a USING src LEFT JOIN d USING (amount) WHERE src.k = a.k AND d.amount IS NULL RETURNING a.id, d.*) SELECT 'null-extended source', count(*), count(amount) FROM w;
DELETE FROM acct a WHERE id % 5 = 0 AND NOT EXISTS (SELECT FROM src WHERE src.k = a.k);
\echo rows :ROW_COUNT
DO $$ BEGIN
  MERGE INTO acct a USING src ON src.k = a.k WHEN MATCHED THEN UPDATE SET v = 0;
EXCEPTION WHEN OTHERS THEN RAISE NOTICE 'merge matches twice: %', SQLSTATE;
END $$;
SELECT verify_plans($$
  SELECT 'plain', count(*), sum(hashtext(p::text)) FROM plain p
$$);
SELECT verify_plans($$
  SELECT 'partitioned', count(*), sum(hashtext(a::text)) FROM acct a
$$);
SELECT planned('UPDATE plain p SET v = v + amount FROM src WHERE src.k = p.k');
