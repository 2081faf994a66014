-- For each of :sizes, a schema without indexes and one with them.  Each has so
-- many sales, a tenth as many customers, and 50 regions.
SELECT format($$
  CREATE SCHEMA %1$I;
  SET search_path = %1$I;
  CREATE UNLOGGED TABLE region WITH (autovacuum_enabled = off) AS
  SELECT id, 'region ' || id AS name FROM generate_series(1, 50) id;
  CREATE UNLOGGED TABLE customer WITH (autovacuum_enabled = off) AS
  SELECT id, id %% 50 + 1 AS region, md5(id::text) AS name FROM generate_series(1, %2$s / 10) id;
  CREATE UNLOGGED TABLE sale WITH (autovacuum_enabled = off) AS
  SELECT id, abs(hashint4(id) %% (%2$s / 9 + 1)) AS customer, id %% 100 AS shop,
    (id %% 900)::numeric(8, 2) AS total, left(md5(id::text), 20) AS note
  FROM generate_series(1, %2$s) id$$, kind || '_' || size, size),
  CASE kind WHEN 'indexed' THEN $$
  ALTER TABLE region ADD PRIMARY KEY (id);
  ALTER TABLE customer ADD PRIMARY KEY (id);
  ALTER TABLE sale ADD PRIMARY KEY (id);
  CREATE INDEX ON sale (customer);
  CREATE INDEX ON sale (shop)$$ END
FROM unnest(ARRAY[:sizes]) size, unnest(ARRAY['bare', 'indexed']) kind \gexec
