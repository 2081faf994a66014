-- A CASE whose branch names no column, beside a subquery's key.
CREATE TABLE a AS SELECT g AS id FROM generate_series(1, 5) g;
CREATE TABLE b AS SELECT g AS id, g % 5 AS a_id FROM generate_series(1, 30000) g;
ANALYZE a, b;
SELECT id, (SELECT count(*) FILTER (WHERE b.id % 2 = 0) FROM b
            WHERE b.a_id = a.id AND CASE WHEN a.id > 2 THEN b.id WHEN a.id = 1 THEN 0 END < 100
              AND CASE WHEN current_date > '2000-01-01' THEN 7 ELSE b.id END <> 5)
FROM a ORDER BY id;
