-- Series.
SELECT * FROM generate_series(10, 1, -4) WITH ORDINALITY;
SELECT * FROM generate_series(9223372036854775805, 9223372036854775807, 2);
SELECT * FROM generate_series(1.0, 2.0, 0.5);
SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-30', '1 month');
SELECT count(*), max(t) FROM generate_series(timestamp '2024-01-01', '2024-03-01', '1 day 1 hour') t;
SET timezone = 'Europe/Paris';
SELECT * FROM generate_series(timestamptz '2024-03-30 12:00', '2024-04-01 12:00', '1 day');
RESET timezone;
SELECT count(*) FROM generate_series(1, NULL::integer);
SELECT * FROM generate_series(1, 2, 0);
SELECT i FROM generate_series(1, 3) i LIMIT 0;
-- Calls run in step.
SELECT n, generate_series(1, n) AS i, unnest(ARRAY['a', NULL, 'c']) AS letter FROM (VALUES (2), (NULL), (4)) s(n);
-- LIMIT.
SELECT i FROM generate_series(1, 10) i LIMIT 2 OFFSET 7;
SELECT i FROM generate_series(1, 3) i LIMIT NULL OFFSET 2;
SELECT i / 4 AS k FROM generate_series(1, 12) i ORDER BY k OFFSET 2 FETCH FIRST 2 ROWS WITH TIES;
SELECT 1 LIMIT -1;
SELECT 1 OFFSET -1;
-- Set operations treat NULLs as equal.
CREATE TABLE a (x integer);
CREATE TABLE b (x integer);
INSERT INTO a VALUES (1), (1), (1), (2), (NULL), (NULL), (3);
INSERT INTO b VALUES (1), (1), (NULL), (4);
SELECT x FROM a UNION SELECT x FROM b ORDER BY x;
SELECT x FROM a INTERSECT SELECT x FROM b ORDER BY x;
SELECT x FROM a INTERSECT ALL SELECT x FROM b ORDER BY x;
SELECT x FROM a EXCEPT SELECT x FROM b ORDER BY x;
SELECT x FROM a EXCEPT ALL SELECT x FROM b ORDER BY x;
-- Grouping.
SELECT x, count(*), sum(6 / (x - 1)) FILTER (WHERE x <> 1) FROM a GROUP BY x ORDER BY x;
SELECT count(DISTINCT x), sum(DISTINCT x) FROM a;
SELECT x % 2 AS odd, count(DISTINCT x) FROM a GROUP BY 1 ORDER BY 1;
SELECT count(*), sum(x) FROM a WHERE x > 9;
SELECT count(*) FROM (SELECT DISTINCT f FROM (VALUES ('0'::float8), ('-0'), ('NaN'), (-'NaN'::float8)) s(f)) d;
SELECT DISTINCT ON (i % 3) i % 3 AS k, i FROM generate_series(1, 10) i ORDER BY i % 3, i DESC;
SELECT DISTINCT ON (i % 2, i / 4) i % 2 AS k, i / 4 AS j FROM generate_series(1, 7) i ORDER BY i % 2;
