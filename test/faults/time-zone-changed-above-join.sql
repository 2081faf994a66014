-- A scan's condition under a join sees the time zone that an aggregate's argument has set.
CREATE TABLE v AS SELECT g % 1000 AS k, timestamptz '2020-01-01 23:00+00' AS at FROM generate_series(1, 20000) g;
CREATE TABLE d AS SELECT generate_series(0, 999) AS k;
ANALYZE v, d;
SET timezone = 'UTC';
SELECT count(set_config('timezone', 'Asia/Tokyo', true)) FROM v JOIN d USING (k) WHERE at::date = '2020-01-01';
