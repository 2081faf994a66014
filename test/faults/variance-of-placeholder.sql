-- variance or stddev of a constant from an outer join's nullable side fails in the planner: "unrecognized node type".
CREATE TEMP TABLE visits AS SELECT i AS id, i % 3 AS g FROM generate_series(1, 5000) i;
CREATE TEMP TABLE buyers AS SELECT i * 7 AS id FROM generate_series(1, 500) i;
ANALYZE visits, buyers;
SELECT g, stddev(coalesce(b.bought, 0))
FROM visits v LEFT JOIN (SELECT id, 1 AS bought FROM buyers) b USING (id) GROUP BY g ORDER BY g;
SELECT g, c, variance(c) FROM (SELECT g, 1 AS c FROM visits) x GROUP BY ROLLUP (g, c) ORDER BY g, c;
DROP TABLE visits, buyers;
