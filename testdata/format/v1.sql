-- The statements that made v1.db. Those after CHECKPOINT are only in v1.db-wal.
CREATE TABLE every_type (
  id serial PRIMARY KEY,
  b boolean, i2 smallint, i4 integer CHECK (i4 <> -1), i8 bigint, f4 real, f8 double precision,
  n numeric(10, 2), wide numeric(38, 5), few text, many varchar(40) UNIQUE, j json,
  d date, t time, ts timestamp, tz timestamptz, iv interval,
  ints integer[], texts text[], numerics numeric[],
  constant integer NOT NULL DEFAULT 7, doomed text
);
CREATE VIEW source AS
SELECT i % 3 = 0 AS b, i / 100 AS i2, nullif(i * 37 % 1000, 0) AS i4, i::bigint * i * i * 7919 AS i8,
  i / 4.0 AS f4, sqrt(i::float8) AS f8, i / 7.0 AS n, i * 123456789012345678901234.56789 AS wide,
  (ARRAY['view', 'cart', NULL, 'naïve'])[1 + i % 4] AS few, 'row ' || i AS many, ('{"i": ' || i % 5 || '}')::json AS j,
  date '2024-01-01' + i AS d, time '00:00' + i * interval '61 seconds' AS t,
  timestamp '2024-01-01' + i * i * interval '1 second' AS ts, timestamptz '2024-01-01 UTC' + i * interval '1 hour' AS tz,
  i * interval '1 month 1 day 1 second' AS iv,
  ARRAY[i, NULL] AS ints, ARRAY['a', i::text] AS texts, CASE WHEN i % 2 = 0 THEN ARRAY[i * 0.5] END AS numerics, i
FROM generate_series(1, 620) AS i;
INSERT INTO every_type (b, i2, i4, i8, f4, f8, n, wide, few, many, j, d, t, ts, tz, iv, ints, texts, numerics)
SELECT b, i2, i4, i8, f4, f8, n, wide, few, many, j, d, t, ts, tz, iv, ints, texts, numerics FROM source WHERE i <= 600;
INSERT INTO every_type (f8, d, ts) VALUES ('NaN', 'infinity', '-infinity');
DELETE FROM every_type WHERE id % 50 = 0;
CREATE TABLE groups AS SELECT i, i / 1000 AS run, i * (i + 1::bigint) / 2 AS climb FROM generate_series(1, 9000) AS i;
CREATE TABLE dropped AS SELECT 1 AS one;
CREATE VIEW dropped_view AS SELECT 1 AS one;
CHECKPOINT;
INSERT INTO every_type (b, i2, i4, i8, f4, f8, n, wide, few, many, j, d, t, ts, tz, iv, ints, texts, numerics)
SELECT b, i2, i4, i8, f4, f8, n, wide, few, many, j, d, t, ts, tz, iv, ints, texts, numerics FROM source WHERE i > 600;
UPDATE every_type SET few = 'updated' WHERE id IN (1, 610);
ALTER TABLE every_type DROP COLUMN doomed, ADD COLUMN added numeric(3, 1) DEFAULT 1.5;
INSERT INTO groups SELECT i, i / 1000, 0 FROM generate_series(9001, 70000) AS i;
DELETE FROM groups WHERE i BETWEEN 100 AND 300;
ALTER TABLE groups RENAME TO two_groups;
DROP TABLE dropped;
DROP VIEW dropped_view;
CREATE VIEW carts AS SELECT id, many FROM every_type WHERE few = 'cart';
