-- Reports over star_data.sql. The digit after "d" is the number of dimensions.

-- name: d1_discounts
SELECT sum(s.revenue * s.discount)
FROM sale s JOIN calendar d ON d.day = s.day
WHERE d.year = 2023 AND s.discount BETWEEN 1 AND 3 AND s.quantity < 25;

-- name: d1_departments
SELECT p.department, count(*), sum(s.quantity)
FROM sale s JOIN product p ON p.id = s.product_id
GROUP BY 1 ORDER BY 1;

-- name: d1_promotions
SELECT m.medium, count(*), sum(s.revenue)
FROM sale s LEFT JOIN promotion m ON m.id = s.promotion_id
WHERE s.payment = 'card'
GROUP BY 1 ORDER BY 1;

-- name: d2_brands
SELECT d.year, p.brand, sum(s.revenue)
FROM sale s
JOIN calendar d ON d.day = s.day
JOIN product p ON p.id = s.product_id
WHERE p.category = 'category 12'
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: d2_segments
SELECT c.segment, t.nation, count(*), sum(s.revenue)
FROM sale s
JOIN customer c ON c.id = s.customer_id
JOIN store t ON t.id = s.store_id
WHERE t.region = 'region 2' AND s.quantity >= 10
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: d2_top_customers
SELECT c.id, c.name, sum(s.revenue) AS spent
FROM sale s
JOIN customer c ON c.id = s.customer_id
JOIN calendar d ON d.day = s.day
WHERE c.segment = 'business' AND d.is_weekend
GROUP BY 1, 2 ORDER BY spent DESC, c.id LIMIT 20;

-- name: d3_one_brand
SELECT d.year, d.quarter, sum(s.revenue)
FROM sale s
JOIN calendar d ON d.day = s.day
JOIN product p ON p.id = s.product_id
JOIN store t ON t.id = s.store_id
WHERE p.brand = 'brand 239' AND t.region = 'region 3'
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: d3_nations
SELECT c.nation, t.nation, d.year, sum(s.revenue)
FROM sale s
JOIN customer c ON c.id = s.customer_id
JOIN store t ON t.id = s.store_id
JOIN calendar d ON d.day = s.day
WHERE c.region = 'region 1' AND t.region = 'region 1' AND d.year BETWEEN 2022 AND 2024
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- name: d3_coupons
SELECT d.month, p.department, sum(s.quantity), sum(s.revenue)
FROM sale s
JOIN promotion m ON m.id = s.promotion_id
JOIN product p ON p.id = s.product_id
JOIN calendar d ON d.day = s.day
WHERE m.medium = 'coupon' AND d.year = 2024 AND s.payment IN ('card', 'cash')
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: d4_profit
SELECT d.year, c.nation, sum(s.revenue - s.cost)
FROM sale s
JOIN calendar d ON d.day = s.day
JOIN customer c ON c.id = s.customer_id
JOIN store t ON t.id = s.store_id
JOIN product p ON p.id = s.product_id
WHERE c.region = 'region 4' AND t.region = 'region 4'
  AND p.department IN ('department 1', 'department 2')
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: d4_drill_down
SELECT d.quarter, t.city, p.brand, sum(s.revenue - s.cost)
FROM sale s
JOIN calendar d ON d.day = s.day
JOIN customer c ON c.id = s.customer_id
JOIN store t ON t.id = s.store_id
JOIN product p ON p.id = s.product_id
WHERE c.region = 'region 4' AND t.nation = 'nation 9' AND p.category = 'category 14'
  AND d.year = 2024
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- name: d4_large_orders
-- No dimension is filtered, and sales online or to anonymous buyers are kept.
SELECT d.year, p.department, c.segment, t.region, count(*), sum(s.revenue)
FROM sale s
JOIN calendar d ON d.day = s.day
JOIN product p ON p.id = s.product_id
LEFT JOIN customer c ON c.id = s.customer_id
LEFT JOIN store t ON t.id = s.store_id
WHERE s.quantity > 40
GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4;
