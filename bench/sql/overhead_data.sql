-- pgbench's tables at scale 1, and a fact table with eleven dimensions to plan joins over.
-- A single-user backend runs this too: no psql commands, and a blank line between statements.

CREATE TABLE pgbench_branches AS
SELECT 1 AS bid, 0 AS bbalance;

CREATE TABLE pgbench_accounts AS
SELECT i AS aid, 1 AS bid, 0 AS abalance, ''::char(84) AS filler
FROM generate_series(1, 100000) i;

ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);

CREATE TABLE fact AS
SELECT i AS id,
       1 + i % 2000 AS k1, 1 + i % 4000 AS k2, 1 + i % 6000 AS k3,
       1 + i % 8000 AS k4, 1 + i % 10000 AS k5, 1 + i % 12000 AS k6
FROM generate_series(1, 200000) i;

ALTER TABLE fact ADD PRIMARY KEY (id);

DO $$
BEGIN
    FOR n IN 1..11 LOOP
        EXECUTE format('CREATE TABLE d%s AS
                        SELECT i AS id, 1 + i * 7 %% 10000 AS parent, i %% 100 AS kind
                        FROM generate_series(1, %s) i', n, n * 2000);
        EXECUTE format('ALTER TABLE d%s ADD PRIMARY KEY (id)', n);
    END LOOP;
END $$;
