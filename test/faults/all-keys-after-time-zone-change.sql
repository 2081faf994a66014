-- Groups by the key ts::date are kept after SET TIME ZONE between two FETCHes: wrong sums.
CREATE TABLE z AS SELECT g AS id, timestamptz '2020-01-01 00:00+00' + g * interval '1 hour' AS ts FROM generate_series(1, 1000) g;
CREATE TABLE o AS SELECT g AS id FROM generate_series(1, 300) g;
ANALYZE o, z;
SET TIME ZONE 'UTC';
BEGIN;
DECLARE c CURSOR FOR SELECT id, (SELECT sum(id) FROM z WHERE ts::date = date '2020-01-01' + o.id % 30) FROM o;
MOVE 100 c;
SET TIME ZONE 'Asia/Tokyo';
FETCH 10 c;
COMMIT;
