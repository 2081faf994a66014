-- A repeatable pseudo-random number from 1 to n for row i; each column has its own salt.
CREATE FUNCTION pick(i bigint, salt int, n int) RETURNS int
  LANGUAGE sql IMMUTABLE PARALLEL SAFE
  RETURN 1 + (hashint8extended(i, salt) & 9223372036854775807) % n;
