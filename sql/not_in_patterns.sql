-- NOT IN on several columns, with many patterns of NULLs on both sides.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- One value in eight is NULL.  The types take each way of comparing keys.
CREATE FUNCTION pick(id int, seed int, choices int) RETURNS int LANGUAGE sql IMMUTABLE RETURN
  CASE WHEN hashint4(id * 16 + seed) & 7 <> 0 THEN abs(hashint4(id * 16 + seed + 8)) % choices END;
CREATE TABLE items AS
SELECT id, pick(id, 0, 9) AS a, pick(id, 1, 9)::text AS b, pick(id, 2, 9)::numeric AS c,
  pick(id, 3, 9)::int8 AS d, pick(id, 4, 9)::int2 AS e, pick(id, 5, 9)::float8 AS f,
  pick(id, 6, 3) AS owner
FROM generate_series(1, 9000) id;
CREATE TABLE probes AS SELECT * FROM items WHERE id <= 1500;
DELETE FROM items WHERE id <= 1500;
ANALYZE items, probes;

CREATE FUNCTION verify_list(list_rows int, correlation text DEFAULT 'true') RETURNS text
LANGUAGE sql AS $$
  SELECT verify(format('SELECT id FROM probes p WHERE id <= %s AND (a, b, c, d, e, f) NOT IN
    (SELECT a, b, c, e, d, f FROM items i WHERE id <= 1500 + %s AND %s)',
    CASE WHEN correlation = 'true' THEN 1500 ELSE 300 END, list_rows, correlation))
$$;

-- The sample has the whole list, then its rows with NULLs, then not even those.
SELECT list_rows, verify_list(list_rows) FROM unnest('{17, 400, 2000, 3000}'::int[]) list_rows;
SELECT list_rows, verify_list(list_rows, 'i.owner = p.owner')
FROM unnest('{400, 7500}'::int[]) list_rows;

-- Equal signatures prove nothing.
SET hashrel.debug_collide_hashes = on;
SELECT verify_list(100);
RESET hashrel.debug_collide_hashes;

-- Wide rows are not copied to disk on account of a short list with NULLs.
CREATE TABLE pages (id int, part int, body text);
ALTER TABLE pages ALTER body SET STORAGE PLAIN;
INSERT INTO pages SELECT id, id % 3, repeat('x', 4000) FROM generate_series(1, 400) id;
ANALYZE pages;
SELECT verify($$SELECT id, length(body) FROM pages
  WHERE (id, part) NOT IN (SELECT k - 350, v + 2 FROM small)$$, 'Spilled');

-- The sample is the first to read the files of a spilled list.
CALL prefer_parallel_plans();
SET work_mem = '64kB';
CREATE TABLE long_list AS SELECT id, md5(id::text) AS code FROM large;
CREATE TABLE no_codes AS SELECT id * 100 AS id, NULL::text AS code FROM small;
ANALYZE long_list, no_codes;
SELECT verify('SELECT id FROM no_codes WHERE (id, code) NOT IN (TABLE long_list)', 'Spilled');
