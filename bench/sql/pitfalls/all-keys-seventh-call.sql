-- The seventh call groups a table of nearly unique keys, at the cost of many more than six scans.
SELECT setseed(0.1);
CREATE TABLE big AS SELECT g id, g v, (random()*1e6)::int r, g%1000 k, g%3 f, md5(g::text) s FROM generate_series(1,500000) g;
CREATE TABLE s12 AS SELECT g id, g*1000 v, md5(g::text) s FROM generate_series(1,12) g;
CREATE TABLE e AS SELECT g id, (random()*1e6)::int r, (random()*1e6)::numeric(12,2) n, md5(g::text)::uuid u, md5(g::text) s FROM generate_series(1,50000) g;
VACUUM ANALYZE big, s12, e;
-- name: group_7
SELECT (SELECT count(*) FROM big b WHERE b.r=m.v) FROM s12 m WHERE id<=7;
-- name: group_text
SELECT (SELECT sum(v) FROM big b WHERE b.s=m.s) FROM s12 m WHERE id<=8;
-- name: group_many
SELECT (SELECT sum(n)+avg(n)+max(n)+min(r)+sum(n*n) FROM e b WHERE b.r=m.v) FROM s12 m WHERE id<=7;
