-- A dimension filter that reaches 1 of the 24 partitions of star_data.sql.

-- name: one_month
SELECT count(*), sum(s.quantity), sum(s.revenue)
FROM sale s JOIN calendar d ON d.day = s.day
WHERE d.month = '2024-03';
