-- One range or as-of join at a time. "-- rewritten:" has the form for DuckDB, where that differs.

-- name: points-in-intervals
SELECT count(*), sum(country) FROM visit JOIN block ON address BETWEEN low AND high;

-- name: one-interval-spans-all
SELECT count(*), sum(country) FROM visit JOIN nested_block ON address BETWEEN low AND high;

-- name: periods-between
SELECT count(*), sum(amount) FROM sale s JOIN price p ON p.item = s.item AND s.at BETWEEN p.since AND p.until;

-- name: periods-contain
SELECT count(*), sum(amount) FROM sale s JOIN price_period p ON p.item = s.item AND p.during @> s.at;
-- rewritten:
SELECT count(*), sum(amount) FROM sale s JOIN price p ON p.item = s.item AND s.at >= p.since AND s.at < p.until;

-- name: as-of-lateral
SELECT count(*), sum(amount) FROM sale s LEFT JOIN LATERAL (
  SELECT amount FROM indexed_price p WHERE p.item = s.item AND p.since <= s.at ORDER BY since DESC LIMIT 1) p ON true;
-- rewritten:
SELECT count(*), sum(amount) FROM sale s ASOF LEFT JOIN price p ON p.item = s.item AND s.at >= p.since;

-- name: as-of-scalar
SELECT count(*), sum((
  SELECT amount FROM indexed_price p WHERE p.item = s.item AND p.since <= s.at ORDER BY since DESC LIMIT 1)) FROM sale s;
-- rewritten:
SELECT count(*), sum(amount) FROM sale s ASOF LEFT JOIN price p ON p.item = s.item AND s.at >= p.since;

-- name: as-of-max
SELECT min((SELECT max(since) FROM indexed_price p WHERE p.item = s.item AND p.since <= s.at)) FROM sale s;
-- rewritten:
SELECT min(since) FROM sale s ASOF LEFT JOIN price p ON p.item = s.item AND s.at >= p.since;
