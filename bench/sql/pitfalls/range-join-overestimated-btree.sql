-- An overestimated outer side makes a range join replace a few btree lookups.
SELECT setseed(0.1);
CREATE TABLE big AS SELECT g id, g v, (random()*1e6)::int r, g%1000 k, g%3 f, md5(g::text) s FROM generate_series(1,500000) g;
CREATE TABLE ib AS SELECT * FROM big;
CREATE INDEX ON ib(v);
CREATE INDEX ON ib(k,r);
VACUUM ANALYZE big, ib;
-- name: btree_over_left
SELECT sum(b.r) FROM big m LEFT JOIN ib b ON b.v BETWEEN m.v AND m.v+10 WHERE m.id+0<3 ;
-- name: btree_param
SELECT sum(b.r) FROM ib m JOIN ib b ON b.v BETWEEN m.v AND m.v+10 WHERE m.v>(SELECT max(v)-10 FROM ib);
