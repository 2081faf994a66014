-- Dates and times, a batch at a time, in zones whose offset changes.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/expressions.sql

SET DateStyle = ISO;

-- Around changes of offset, the ends of years, and the ends of each type's range.
CALL make_pairs('moments', 'timestamptz', ARRAY[
  '2024-03-31 00:59:59.999999+00', '2024-03-31 01:00+00', '2024-10-27 00:30+00', '2024-10-27 01:30+00',
  '2018-11-04 02:59+00', '2018-11-04 03:00+00', '2018-02-18 02:30+00', '2011-12-30 09:59+00',
  '2011-12-30 10:00+00', '2024-04-06 15:10+00', '2020-12-31 23:30+00', '2021-01-03 12:00+00',
  '1999-12-31 23:59:59.5+00', '1883-11-18 12:00+00', '2500-07-01 00:00+00', '0001-01-01 00:00+00',
  '0044-03-15 12:00+00 BC', '9999-12-31 23:59+00', '294276-12-31 23:00+00', 'infinity', '-infinity'],
  'int', '{}');
CREATE FUNCTION check_times(pairs regclass) RETURNS text LANGUAGE sql AS $$
  SELECT check_quietly(pairs, VARIADIC
    array(SELECT format('date_trunc(%L, a)', unit)
          FROM unnest('{second,minute,hour,day,WEEK,months,year,century}'::text[]) unit) ||
    array(SELECT format('extract(%s FROM a)', unit)
          FROM unnest('{minute,hour,day,dow,week,isoyear,year,epoch}'::text[]) unit) ||
    ARRAY[$e$date_part('month', a)$e$, $e$date_part('hour', a)$e$, $e$to_char(a, 'YYYY-MM')$e$,
      $e$to_char(a, 'FMDay DD Mon, IYYY "W"IW')$e$, $e$to_char(a, 'DD HH24')$e$,
      'a::date', 'a::timestamp', 'a::date::timestamptz', $e$a + interval '1 day 2 hours'$e$,
      $e$a - interval '1 month'$e$, $e$a - interval '90 minutes'$e$, $e$a >= date '2018-11-04'$e$,
      $e$a IS DISTINCT FROM timestamp '2024-03-31 01:00'$e$, $e$a AT TIME ZONE 'America/New_York'$e$])
$$;
SELECT set_config('TimeZone', zone, false), check_times('moments')
FROM unnest('{UTC,Europe/Berlin,America/Sao_Paulo,Pacific/Apia,Australia/Lord_Howe,<+0545>-05:45}'::text[]) zone;

SET TimeZone = 'UTC';
CREATE TABLE local_moments AS SELECT id, k, a::timestamp, b FROM moments;
ANALYZE local_moments (id, k);
SET TimeZone = 'America/Sao_Paulo';
SELECT check_times('local_moments');

CALL make_pairs('dates', 'date',
  '{2000-01-01,2018-11-04,2024-02-29,4714-11-24 BC,294277-01-01,5874897-12-31,infinity,-infinity}',
  'int', '{1,-1,2147483647}');
SELECT check_quietly('dates', 'a + b', 'a - b', $$a - date '1999-01-01'$$, 'a::timestamp',
  $$a + interval '1 year'$$, 'extract(quarter FROM a)', $$date_trunc('month', a)$$,
  $$a < timestamp '2018-11-04 00:00:01'$$, $$a < timestamp 'infinity'$$,
  $$a > timestamp '294276-12-31 23:59'$$, $$a = timestamptz '2018-11-04 03:00+00'$$);

-- More days than are remembered.
CREATE TABLE centuries AS SELECT id, 1 AS k, timestamptz '1900-01-01' + id * interval '32768 days' / 64 AS a,
  0 AS b FROM large WHERE id <= 200;
ANALYZE centuries (id, k);
SELECT * FROM check_expressions('centuries', $$to_char(a, 'YYYY-MM-DD')$$, 'a::date', $$a - timestamptz 'epoch'$$);
