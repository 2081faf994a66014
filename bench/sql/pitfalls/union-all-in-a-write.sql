-- A write needs the whole row of each arm of a UNION ALL, which should not be copied twice.
CREATE TABLE ord AS SELECT g AS id, g % 1000 AS x, 'c' || g % 50 AS code, g % 100 AS amt FROM generate_series(1, 300000) g;
CREATE TABLE arch AS SELECT * FROM ord WHERE id <= 150000;
CREATE VIEW allord AS SELECT * FROM ord UNION ALL SELECT * FROM arch;
CREATE TABLE prod AS SELECT g AS id, g % 20 AS cat FROM generate_series(1, 5000) g;
VACUUM ANALYZE ord, arch, prod;
-- name: update-from-union-all-view
BEGIN; update prod c set cat=g.amt from allord g where g.id=c.id and g.amt>1 and c.id<200; ROLLBACK;
-- name: lock-with-union-all-view
BEGIN; select * from prod c join allord g on g.id=c.id where c.cat=3 and g.amt>1 for update of c; ROLLBACK;
