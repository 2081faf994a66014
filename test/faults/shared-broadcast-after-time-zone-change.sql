-- A join that starts after SET TIME ZONE borrows a relation that was filtered in the old zone.
CREATE TABLE z AS SELECT g AS id, timestamptz '2020-01-01 00:00+00' + g * interval '1 hour' AS ts FROM generate_series(1, 1000) g;
CREATE TABLE big AS SELECT g AS id, g % 3000 AS a FROM generate_series(1, 20000) g;
ANALYZE big, z;
SET TIME ZONE 'UTC';
BEGIN;
DECLARE c CURSOR FOR
SELECT count(*) FROM big JOIN z ON z.id = big.a WHERE ts < date '2020-01-30'
UNION ALL
SELECT count(*) FROM big JOIN z ON z.id = big.id WHERE ts < date '2020-01-30';
FETCH 1 c;
SET TIME ZONE 'Asia/Tokyo';
FETCH 1 c;
COMMIT;
