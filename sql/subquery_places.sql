-- Places in a plan where a repeated scan must be left as it is.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql
\i :srcdir/sql/include/repeats.sql

-- A merge join must be able to go back in its inner side.
CREATE INDEX ON small (k);
CREATE INDEX ON large (k);
SET hashrel.force = off;
SET enable_sort = off;
SET enable_material = off;
SET enable_nestloop = off;
SELECT verify_repeats('SELECT (SELECT count(*) FROM (SELECT FROM small a JOIN large b USING (k)
  WHERE a.v = o.v AND b.v = o.v ORDER BY k LIMIT 20) q) FROM o');
SELECT node->'Plans'->0->>'Node Type', node->'Plans'->1->>'Node Type'
FROM nodes() node WHERE node->>'Node Type' = 'Merge Join';
