-- A row as a value.
CREATE TABLE pairs (n int, s text, d numeric);
INSERT INTO pairs VALUES (10, 'a b', 1.0), (9, NULL, 1), (9, '', 1), (10, 'a b', 1.00);
VALUES (ROW(7, 8)), ((9, 'x'));
SELECT ROW(), ROW(NULL), (1, ('a"b', ARRAY[1, 2])), ROW(p.*, true)::text FROM (VALUES (1, 2)) p;
SELECT DISTINCT (n, s) AS r FROM pairs ORDER BY r;
SELECT count(DISTINCT (n, d)), count(DISTINCT p), array_agg((n, s) ORDER BY n, s) FROM pairs p;
SELECT r, count(*) FROM (SELECT (n, s) FROM pairs) q(r) GROUP BY r ORDER BY r DESC;
-- An outer join that has no row gives NULL, and not a row of NULLs.
SELECT i, q, q IS NULL AS absent, q IS NOT NULL AS complete FROM generate_series(1, 2) i LEFT JOIN (VALUES (1, NULL)) q(k, v) ON k = i;
-- These would need to know the fields.
SELECT r IS NULL FROM (VALUES (ROW(NULL, NULL))) q(r);
SELECT a = b FROM (VALUES (ROW(1), ROW(1.0))) q(a, b);
SELECT to_json(r) FROM (VALUES (ROW(1, 2))) q(r);
SELECT to_json(q) FROM (VALUES (ARRAY[ROW(1, 2)])) q(r);
SELECT json_build_array(VARIADIC ARRAY[ROW(1, 2)]);
CREATE TABLE kept AS SELECT (n, s) FROM pairs;
