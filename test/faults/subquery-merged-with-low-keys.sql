-- A merge join with a few low keys reads only the first groups of a subquery.
CREATE TABLE line AS SELECT g AS id, g / 2 AS invoice FROM generate_series(1, 200000) g;
CREATE INDEX ON line (invoice, id);
CREATE TABLE invoice (id int PRIMARY KEY);
INSERT INTO invoice SELECT generate_series(1, 3000);
VACUUM ANALYZE line, invoice;
RESET hashrel.force; RESET parallel_setup_cost;
SELECT count(*) FROM (SELECT invoice, sum(1 / (id - 90000)) AS total FROM line GROUP BY 1 ORDER BY 1) t
JOIN invoice i ON i.id = t.invoice WHERE i.id < 20 AND total < 9;

-- Finding that out must not evaluate the condition of a table that core proves empty.
CREATE TABLE archive (id int) PARTITION BY RANGE (id);
SELECT count(*) FROM (SELECT invoice, row_number() OVER (ORDER BY invoice) AS n FROM line) t
LEFT JOIN archive a ON a.id = t.invoice AND a.id < current_setting('app.unset')::int WHERE n > 0;

-- The same through a level that joins the groups and keeps their order.
CREATE TABLE disputed AS SELECT generate_series(1, 3) AS invoice;
ANALYZE disputed;
SELECT sum(n) FROM (
  SELECT * FROM (SELECT invoice, count(DISTINCT id / (id - 90000)) AS n FROM line GROUP BY 1) g
  JOIN disputed USING (invoice) ORDER BY invoice) t
JOIN invoice i ON i.id = t.invoice WHERE i.id < 20;

-- A loop also ends early, at the one match that a grouped subquery can have.
SELECT sum(n) FROM disputed d, LATERAL (
  SELECT invoice, max(n) AS n FROM (SELECT invoice, sum(id / (id - 90000)) AS n FROM line GROUP BY 1) g
  WHERE invoice >= d.invoice GROUP BY 1) t
WHERE t.invoice = d.invoice;

-- The keys cannot be handed down to groups that lie a level below a window.
SELECT sum(n) FROM (
  SELECT invoice, sum(n) OVER (PARTITION BY invoice) AS n
  FROM (SELECT invoice, count(DISTINCT id / (id - 90000)) AS n FROM line GROUP BY 1) g) t
JOIN invoice i ON i.id = t.invoice WHERE i.id < 20;
