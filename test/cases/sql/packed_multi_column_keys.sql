-- Several small integer key columns stay distinct when some are negative or
-- null and when together they fill or exceed 64 bits.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s AS
SELECT row_number() OVER (ORDER BY a,b,c,d)::int AS id, a, b, c, d, (a < 0) AS f,
       b::int8 * 4294967296 AS w
FROM unnest('{-2147483648,-65536,-1,0,1,65535,2147483647,NULL}'::int4[]) a,
     unnest('{-2147483648,-65536,-1,0,1,65535,2147483647,NULL}'::int4[]) b,
     unnest('{-32768,-256,-1,0,1,255,32767,NULL}'::int2[]) c,
     unnest('{-32768,-256,-1,0,1,255,32767,NULL}'::int2[]) d;
CREATE TABLE t AS SELECT * FROM s WHERE id % 37 = 0;
CREATE TABLE narrow AS SELECT row_number() OVER (ORDER BY a,b)::int AS id, a, b
  FROM generate_series(-2,1) a, generate_series(-1,2) b;
CREATE TABLE wide AS SELECT row_number() OVER (ORDER BY a,b)::int AS id, a, b
  FROM generate_series(-20,20) a, generate_series(-20,20) b;
ANALYZE s, t, narrow, wide;
SELECT verify_plans($$
  SELECT '4+4', count(*), sum(hashtext((s.id,t.id,t.a,t.b)::text)) FROM s JOIN t ON s.a = t.a AND s.b = t.b
$$);
SELECT verify_plans($$
  SELECT '4+4 crossed', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t ON s.a = t.b AND t.a = s.b
$$);
SELECT verify_plans($$
  SELECT '2+2', count(*), sum(hashtext((s.id,t.id,t.c,t.d)::text)) FROM s JOIN t ON s.c = t.c AND s.d = t.d
$$);
SELECT verify_plans($$
  SELECT '2+4+2', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t ON s.c = t.c AND s.a = t.a AND s.d = t.d
$$);
SELECT verify_plans($$
  SELECT '4+4+2', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t ON s.a = t.a AND s.b = t.b AND s.c = t.c
$$);
SELECT verify_plans($$
  SELECT '4+4+2+2', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t USING (a,b,c,d)
$$);
SELECT verify_plans($$
  SELECT '1+4+4', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t USING (f,a,b)
$$);
SELECT verify_plans($$
  SELECT '8+2', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t USING (w,c)
$$);
SELECT verify_plans($$
  SELECT 'mixed widths', count(*), sum(hashtext((s.id,t.id)::text)) FROM s JOIN t ON s.a = t.c AND s.b = t.d
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((s.id,t.id,t.a,t.c)::text)) FROM s FULL JOIN t ON s.a = t.a AND s.c = t.c
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*), sum(id) FROM s WHERE NOT EXISTS (SELECT FROM t WHERE t.a = s.a AND t.b = s.b AND t.d = s.c)
$$);
-- one column outside the small side's range must not carry into its neighbour
SELECT verify_plans($$
  SELECT 'no carry', w.a, w.b, n.id FROM wide w JOIN narrow n USING (a,b) ORDER BY 2,3,4
$$);

SELECT plans_with('BroadcastHashJoin');
