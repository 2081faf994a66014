-- Joins of twelve tables, over overhead_data.sql. They are planned and never run.

-- name: twelve_joined
-- Searched exhaustively, in groups of join_collapse_limit tables.
SELECT count(*), sum(d11.kind)
FROM fact f
JOIN d1 ON d1.id = f.k1 JOIN d2 ON d2.id = f.k2 JOIN d3 ON d3.id = f.k3
JOIN d4 ON d4.id = f.k4 JOIN d5 ON d5.id = f.k5 JOIN d6 ON d6.id = f.k6
JOIN d7 ON d7.id = d1.parent JOIN d8 ON d8.id = d2.parent JOIN d9 ON d9.id = d3.parent
JOIN d10 ON d10.id = d4.parent JOIN d11 ON d11.id = d5.parent
WHERE d1.kind < 50 AND d6.kind < 20 AND d9.kind = 7;

-- name: twelve_listed
-- Twelve tables in one list reach geqo_threshold.
SELECT count(*), sum(d11.kind)
FROM fact f, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11
WHERE d1.id = f.k1 AND d2.id = f.k2 AND d3.id = f.k3
  AND d4.id = f.k4 AND d5.id = f.k5 AND d6.id = f.k6
  AND d7.id = d1.parent AND d8.id = d2.parent AND d9.id = d3.parent
  AND d10.id = d4.parent AND d11.id = d5.parent
  AND d1.kind < 50 AND d6.kind < 20 AND d9.kind = 7;
