-- A scan's condition under a join sees the setting that the select list, or a trigger, made for the last row.
CREATE TABLE v AS SELECT g AS n, g % 10 AS k FROM generate_series(1, 20000) g;
CREATE TABLE d AS SELECT generate_series(0, 9) AS k;
ANALYZE v, d;
SET app.x = 0;
SELECT count(s) FROM (SELECT set_config('app.x', (n + 10)::text, true) AS s FROM v JOIN d USING (k) WHERE n > current_setting('app.x')::int) q;
CREATE TABLE kept (n int);
CREATE FUNCTION skip_ten() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM set_config('app.x', (NEW.n + 10)::text, true); RETURN NEW; END $$;
CREATE TRIGGER skip_ten BEFORE INSERT ON kept FOR EACH ROW EXECUTE FUNCTION skip_ten();
INSERT INTO kept SELECT n FROM v JOIN d USING (k) WHERE n > current_setting('app.x')::int;
SELECT count(*) FROM kept;
