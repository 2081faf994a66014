-- The order that a UNION would like of an arm is made above that arm's LIMIT.
CREATE TABLE o AS SELECT g AS id, CASE WHEN g IN (3, 2500) THEN 'bad' ELSE '1' END AS t
FROM generate_series(1, 3000) g;
CREATE TABLE c (id int PRIMARY KEY);
INSERT INTO c SELECT generate_series(1, 100000);
CREATE TABLE n AS SELECT generate_series(1, 3000) AS id;
VACUUM ANALYZE o, c, n;
RESET hashrel.force; RESET parallel_setup_cost;
(SELECT c.id FROM o JOIN c ON c.id = o.id + 10 WHERE o.t::int = 1 LIMIT 2) UNION SELECT 0 ORDER BY 1;
SELECT count(*) FROM ((SELECT o.id FROM o LEFT JOIN n ON n.id <= o.id WHERE o.id > 3 AND o.t::int = 1 LIMIT 500000)
                      UNION SELECT 0) q;

-- An arm that gives that order is read only as far as the UNION is.
CREATE TABLE ordered (id int PRIMARY KEY, t text);
INSERT INTO ordered SELECT g, CASE g WHEN 25000 THEN 'bad' ELSE '1' END FROM generate_series(1, 30000) g;
VACUUM ANALYZE ordered;
SELECT current_setting('server_version_num')::int >= 170000 AS merges_arms \gset
\if :merges_arms
WITH w AS MATERIALIZED (
  SELECT o.id FROM ordered o JOIN c ON c.id = o.id WHERE o.t::int > 0 UNION SELECT id FROM c ORDER BY 1)
SELECT * FROM w LIMIT 2;
\endif
