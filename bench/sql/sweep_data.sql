-- Data for the sweep: an indexed table of :rows rows, and for each of :sizes that
-- many of its keys in random order, both as a table and as an array.

\ir pick.sql

CREATE TABLE product AS
SELECT i AS id, pick(i, 1, 1000) AS price, md5(i::text) AS name
FROM generate_series(1, :rows) i;
ALTER TABLE product ADD PRIMARY KEY (id);

CREATE TABLE wanted_array (size int, ids int[]);
ALTER TABLE wanted_array ALTER ids SET STORAGE EXTERNAL;
INSERT INTO wanted_array
SELECT size, shuffled[1 : size]
FROM unnest(ARRAY[:sizes]) size,
     (SELECT ARRAY(SELECT id FROM product ORDER BY hashint4(id))) ids (shuffled);

SELECT format('CREATE TABLE wanted_%s AS SELECT unnest(ids) AS id FROM wanted_array WHERE size = %1$s', size)
FROM wanted_array \gexec
