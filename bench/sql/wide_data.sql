-- 500 partitions of 300 text columns, each of several pages, and a table to join.

SELECT format('CREATE TABLE wide (id int, %s) PARTITION BY HASH (id)', string_agg(format('c%s text', c), ', '))
FROM generate_series(1, 300) c \gexec

SELECT format('CREATE TABLE wide_%s PARTITION OF wide FOR VALUES WITH (MODULUS 500, REMAINDER %1$s)', p)
FROM generate_series(0, 499) p \gexec

SELECT format('INSERT INTO wide SELECT i, %s FROM generate_series(1, 50000) i', string_agg(format('((i + %s) %% 100)::text', c), ', '))
FROM generate_series(1, 300) c \gexec

CREATE TABLE wanted AS SELECT i AS id FROM generate_series(1, 50000, 5) i;
