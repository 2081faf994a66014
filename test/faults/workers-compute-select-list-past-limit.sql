-- A costly select list is computed only for the rows that ORDER BY ... LIMIT returns, also over a FULL JOIN.
CREATE TABLE sale AS SELECT g AS id, g % 50 AS k, g % 97 AS qty FROM generate_series(1, 20000) g;
CREATE TABLE item AS SELECT generate_series(0, 49) AS k;
ANALYZE sale, item;
CREATE FUNCTION medal(place int) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF place > 3 THEN RAISE EXCEPTION 'no medal for this place'; END IF;
  RETURN (ARRAY['gold', 'silver', 'bronze'])[place];
END $$;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 50; SET min_parallel_table_scan_size = '256kB'; RESET parallel_tuple_cost;
SET parallel_leader_participation = off;
SELECT medal(id) FROM sale FULL JOIN item USING (k) ORDER BY id LIMIT 3;
