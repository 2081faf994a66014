-- A merge join of sorted subqueries ends with the shorter one.
CREATE TABLE few AS SELECT generate_series(1, 100000) AS k;
CREATE TABLE many AS SELECT g AS k, CASE g WHEN 99000 THEN 'bad' ELSE '1' END AS t FROM generate_series(1, 100000) g;
ANALYZE few, many;
RESET hashrel.force;
SELECT sum(z) FROM (SELECT k FROM few WHERE k > 97000 AND k <= 97100 ORDER BY 1 OFFSET 0) x
JOIN (SELECT k, t::int + rank() OVER (ORDER BY k) AS z FROM many WHERE k > 97000 ORDER BY k) y USING (k);
