-- One sort, window or set operation at a time.  An OFFSET or an aggregate
-- stands for a client that reads all rows.

-- name: top_100
SELECT * FROM visit ORDER BY score DESC, id LIMIT 100;

-- name: first_3_of_each
SELECT * FROM (SELECT id, site, score, row_number() OVER (PARTITION BY site ORDER BY score DESC, id) AS place FROM visit) ranked
WHERE place <= 3;

-- name: distinct_on
SELECT DISTINCT ON (site) site, at, price FROM visit ORDER BY site, at DESC, id;

-- name: median_of_each
SELECT site, percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) FROM visit GROUP BY site;

-- name: running_sum_and_lag
SELECT max(balance), sum(score - previous)
FROM (SELECT score, sum(price) OVER w AS balance, lag(score) OVER w AS previous
      FROM visit WINDOW w AS (PARTITION BY site ORDER BY at, id)) ledger;

-- name: moving_average
SELECT max(recent)
FROM (SELECT avg(score) OVER (PARTITION BY site ORDER BY at, id ROWS 6 PRECEDING) AS recent FROM visit) smoothed;

-- name: sort_integer
SELECT score FROM visit ORDER BY score OFFSET :rows - 3;

-- name: sort_time_and_key
SELECT id, at FROM visit ORDER BY at, id OFFSET :rows - 3;

-- name: sort_text
SELECT token FROM visit ORDER BY token OFFSET :rows - 3;

-- name: except
SELECT count(*) FROM (SELECT site, score % 100 FROM visit WHERE id % 2 = 0 EXCEPT SELECT site, score % 100 FROM visit WHERE id % 3 = 0) rest;
