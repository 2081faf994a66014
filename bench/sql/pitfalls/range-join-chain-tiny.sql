-- Six range joins of a 20-row table take longer to plan and set up than the loops of stock.
SELECT setseed(0.1);
CREATE TABLE s AS SELECT g id, g*1000 v FROM generate_series(1,20) g;
VACUUM ANALYZE s;
-- name: plan_ranges
SELECT count(*) FROM s a JOIN s b ON b.v BETWEEN a.v AND a.v+1 JOIN s c ON c.v BETWEEN b.v AND b.v+1 JOIN s d ON d.v BETWEEN c.v AND c.v+1 JOIN s e ON e.v BETWEEN d.v AND d.v+1 JOIN s f ON f.v BETWEEN e.v AND e.v+1 JOIN s g ON g.v BETWEEN f.v AND f.v+1;
