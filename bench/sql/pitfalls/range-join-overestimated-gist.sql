-- An overestimated outer side makes a range join replace ten GiST lookups.
SELECT setseed(0.1);
CREATE TABLE o AS SELECT g id, (random()*40000)::int v, g%100 k FROM generate_series(1,50000) g;
CREATE TABLE rg AS SELECT g id, int4range(g*10,g*10+10) r FROM generate_series(1,200000) g;
CREATE INDEX ON rg USING gist(r);
VACUUM ANALYZE o, rg;
-- name: gist
SELECT sum(rg.id) FROM o JOIN rg ON rg.r @> o.v WHERE o.id%10000>9997;
