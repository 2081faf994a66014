-- A costly select list is computed only for the rows that LIMIT returns, also when a subquery is the sort key.
CREATE TABLE p WITH (parallel_workers = 2) AS SELECT g AS id, g % 100 AS f FROM generate_series(1,300000) g;
CREATE TABLE s AS SELECT g AS id, (g <> 500)::int AS d FROM generate_series(1,2000) g;
CREATE INDEX ON s (id);
ANALYZE p, s;
CREATE FUNCTION medal(place int) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN IF place > 3 THEN RAISE EXCEPTION 'no medal'; END IF; RETURN 'x'; END $$;
SELECT medal(id) FROM p ORDER BY (SELECT d FROM s WHERE s.id = p.f) DESC NULLS LAST, id LIMIT 3;
