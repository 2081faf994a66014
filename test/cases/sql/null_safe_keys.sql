-- IS NOT DISTINCT FROM matches null with null only, never with zero, an
-- extreme value or an empty string, also beside ordinary keys.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/../../sql/include/setup.sql

CREATE TABLE s AS
SELECT row_number() OVER (ORDER BY a,b,t,g)::int AS id, a, b, t
FROM unnest('{-9223372036854775808,-1,0,1,9223372036854775807,NULL}'::int8[]) a,
     unnest('{-2147483648,-1,0,1,NULL}'::int4[]) b, unnest(ARRAY['','x','NULL',NULL]) t, generate_series(1,10) g;
CREATE TABLE r (id int, a int8, b int4, t text);
INSERT INTO r VALUES (1,NULL,NULL,NULL),(2,NULL,0,''),(3,0,NULL,'x'),(4,-1,-1,NULL),(5,NULL,NULL,NULL),(6,-9223372036854775808,-2147483648,'');
CREATE TABLE required (k int8 NOT NULL);
INSERT INTO required VALUES (0),(1);
ANALYZE s, r, required;
SELECT verify_plans($$
  SELECT 'int8', r.id, count(*), sum(s.id) FROM s JOIN r ON s.a IS NOT DISTINCT FROM r.a GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'text', r.id, count(*), sum(s.id) FROM s JOIN r ON s.t IS NOT DISTINCT FROM r.t GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'two null-safe', r.id, count(*), sum(s.id) FROM s JOIN r ON s.a IS NOT DISTINCT FROM r.a AND s.b IS NOT DISTINCT FROM r.b GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'beside plain', r.id, count(*), sum(s.id) FROM s JOIN r ON s.b = r.b AND s.t IS NOT DISTINCT FROM r.t GROUP BY 2 ORDER BY 2
$$);
SELECT verify_plans($$
  SELECT 'mixed widths', count(*), sum(s.id * r.id) FROM s JOIN r ON s.a IS NOT DISTINCT FROM r.b
$$);
SELECT verify_plans($$
  SELECT 'row form', count(*), sum(s.id * r.id) FROM s JOIN r ON (s.b, s.t) IS NOT DISTINCT FROM (r.b, r.t)
$$);
SELECT verify_plans($$
  SELECT 'spelled out', count(*), sum(s.id * r.id) FROM s JOIN r ON s.b = r.b OR (s.b IS NULL AND r.b IS NULL)
$$);
SELECT verify_plans($$
  SELECT 'only nulls', count(*), count(s.a) FROM s JOIN r ON s.a IS NOT DISTINCT FROM r.a WHERE r.id = 1
$$);
SELECT verify_plans($$
  SELECT 'no nulls', count(*), count(s.a) FROM s JOIN required q ON s.a IS NOT DISTINCT FROM q.k
$$);
SELECT verify_plans($$
  SELECT 'right', count(*), sum(hashtext((s.id,r.id)::text)) FROM s RIGHT JOIN r ON s.b IS NOT DISTINCT FROM r.b AND s.id % 7 > r.id + 1
$$);
SELECT verify_plans($$
  SELECT 'full', count(*), sum(hashtext((s.id,r.id)::text)) FROM s FULL JOIN r ON s.b = r.b AND s.a IS NOT DISTINCT FROM r.a
$$);
SELECT verify_plans($$
  SELECT 'semi', count(*), sum(id) FROM s WHERE EXISTS (SELECT FROM r WHERE r.a IS NOT DISTINCT FROM s.a)
$$);
SELECT verify_plans($$
  SELECT 'anti', count(*), sum(id) FROM s WHERE NOT EXISTS (SELECT FROM r WHERE r.a IS NOT DISTINCT FROM s.a AND r.t IS NOT DISTINCT FROM s.t)
$$);
SELECT verify_plans($$
  SELECT 'null made by an outer join', count(*), sum(s.id * r.id)
    FROM s LEFT JOIN required q ON s.a = q.k JOIN r ON q.k IS NOT DISTINCT FROM r.a
$$);
SELECT verify_plans($$
  SELECT 'opposite test', count(*) FROM s JOIN r ON s.a IS DISTINCT FROM r.a
$$);

SELECT plans_with('BroadcastHashJoin');
