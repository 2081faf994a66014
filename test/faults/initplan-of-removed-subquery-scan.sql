-- Core removes the SubqueryScan and gives its initplan to the window below our aggregate.
CREATE TABLE line AS SELECT g AS id, g / 10 AS invoice FROM generate_series(1, 40000) g;
CREATE INDEX ON line (invoice);
VACUUM ANALYZE line;
SELECT sum(invoice + place) FROM (
  SELECT * FROM (SELECT invoice, rank() OVER (PARTITION BY invoice) AS place FROM line) r
  WHERE invoice < (SELECT 7) OFFSET 0) t;
