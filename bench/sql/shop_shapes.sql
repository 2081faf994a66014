-- Further statements on the shop's tables, one for each shape that is easy to get wrong.

-- name: one-order
SELECT * FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN stores s ON s.id = o.store_id
JOIN order_lines l ON l.order_id = o.id
JOIN products p ON p.id = l.product_id
JOIN categories k ON k.id = p.category_id
WHERE o.id = 654321;

-- name: last-hour
SELECT * FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN stores s ON s.id = o.store_id
LEFT JOIN payments p ON p.order_id = o.id
WHERE o.created_at >= '2024-12-02 10:00' AND o.created_at < '2024-12-02 11:00';

-- name: one-customers-open-orders
SELECT o.number, p.name, l.quantity, s.carrier FROM orders o
JOIN order_lines l ON l.order_id = o.id
JOIN products p ON p.id = l.product_id
LEFT JOIN shipments s ON s.order_id = o.id
WHERE o.customer_id = 4711 AND o.status <> 'cancelled';

-- name: one-products-reviews
SELECT count(*), avg(r.rating), count(DISTINCT c.country) FROM reviews r
JOIN customers c ON c.id = r.customer_id
WHERE r.product_id = 777 AND r.approved;

-- name: a-weeks-lines
SELECT p.brand, sum(l.quantity) FROM orders o
JOIN order_lines l ON l.order_id = o.id
JOIN products p ON p.id = l.product_id
WHERE o.created_at >= '2024-11-04' AND o.created_at < '2024-11-11' AND o.store_id < 10
GROUP BY 1;

-- name: first-customers-totals
SELECT c.email, s.orders FROM customers c
JOIN (SELECT customer_id, count(*) AS orders FROM orders GROUP BY 1) s ON s.customer_id = c.id
WHERE c.id < 200;

-- name: first-orders-lines
SELECT o.number, s.units FROM orders o
JOIN (SELECT order_id, sum(quantity) AS units FROM order_lines GROUP BY 1) s ON s.order_id = o.id
WHERE o.id < 3000;

-- name: products-never-sold
SELECT count(*) FROM products p WHERE NOT EXISTS (SELECT FROM order_lines l WHERE l.product_id = p.id);

-- name: coupons-in-use
SELECT count(*) FROM coupons c WHERE EXISTS (SELECT FROM orders o WHERE o.coupon_code = c.code);

-- name: customers-without-orders
SELECT count(*) FROM customers c
WHERE c.country = 'SE' AND NOT EXISTS (SELECT FROM orders o WHERE o.customer_id = c.id);

-- name: next-order
SELECT count(*), sum(b.total - a.total) FROM orders a
JOIN orders b ON b.id = a.id + 1
WHERE a.created_at >= '2024-12-02' AND a.created_at < '2024-12-03';

-- name: orders-ranked-for-one-city
SELECT c.email, w.nth, w.total FROM customers c
JOIN (SELECT customer_id, total, row_number() OVER (PARTITION BY customer_id ORDER BY id) AS nth FROM orders) w
  ON w.customer_id = c.id
WHERE c.city = 'City 203' AND w.nth <= 3;

-- name: latest-order-for-one-city
SELECT c.email, o.number FROM customers c
JOIN (SELECT DISTINCT ON (customer_id) * FROM orders ORDER BY customer_id, id DESC) o ON o.customer_id = c.id
WHERE c.city = 'City 203';

-- name: reviewed-or-subscribed
SELECT c.country, count(*) FROM customers c
WHERE c.newsletter OR EXISTS (SELECT FROM reviews r WHERE r.customer_id = c.id AND r.rating = 5)
GROUP BY 1;

-- name: orders-with-flags
SELECT o.channel, count(*) FILTER (WHERE EXISTS (SELECT FROM refunds r WHERE r.order_id = o.id)),
       count(*) FILTER (WHERE o.id IN (SELECT order_id FROM reviews WHERE rating = 1))
FROM orders o GROUP BY 1;

-- name: above-the-customers-average
SELECT count(*) FROM orders o
WHERE o.created_at >= '2024-10-01'
  AND o.total > (SELECT 2 * avg(p.total) FROM orders p WHERE p.customer_id = o.customer_id);

-- name: units-of-each-product
SELECT p.brand, sum((SELECT sum(l.quantity) FROM order_lines l WHERE l.product_id = p.id))
FROM products p GROUP BY 1;

-- name: orders-of-each-customer
SELECT n, count(*) FROM (SELECT (SELECT count(*) FROM orders o WHERE o.customer_id = c.id) AS n FROM customers c) s
GROUP BY 1;

-- name: orders-by-customer-in-order
SELECT customer_id, count(*) FROM orders GROUP BY 1 ORDER BY 1;

-- name: dearest-in-category
SELECT p.sku FROM products p WHERE p.price = (SELECT max(q.price) FROM products q WHERE q.category_id = p.category_id);
