-- ROLLUP, CUBE, GROUPING SETS and GROUPING.
CREATE TABLE t (id int PRIMARY KEY, a text, b int, v int);
INSERT INTO t VALUES (1, 'x', 1, 10), (2, 'x', 2, 20), (3, 'y', 1, 30), (4, NULL, 1, NULL), (5, 'x', 1, 50);
SELECT a, b, GROUPING(a, b), count(*), sum(v), count(a), string_agg(id::text, '') FROM t GROUP BY ROLLUP (a, b) ORDER BY 3, 1, 2;
SELECT a, b, GROUPING(b, a), count(DISTINCT b), max(v) FILTER (WHERE id < 5) FROM t GROUP BY CUBE (a, b) ORDER BY 3, 1, 2;
SELECT a, b, count(*) FROM t GROUP BY GROUPING SETS (a, (a), (), (), GROUPING SETS (b)) ORDER BY 1, 2, 3;
SELECT a, b, count(*) FROM t GROUP BY DISTINCT a, ROLLUP (a, b) ORDER BY 1, 2, 3;
SELECT a, b, count(*) FROM t GROUP BY ROLLUP ((a, b)) ORDER BY 1, 2;
SELECT a, GROUPING(a) FROM t GROUP BY a ORDER BY 1;

-- A total exists even over no rows, and computes nothing for them.
SELECT a, GROUPING(a), count(*), count(1), array_agg(1), sum(1 / coalesce(v, 0)) FROM t WHERE id < 0 GROUP BY GROUPING SETS (a, (), ());
SELECT a, b, count(*) FROM t WHERE false GROUP BY GROUPING SETS (a, b);
SELECT n, (SELECT count(*) FROM (SELECT FROM t WHERE b = n GROUP BY ROLLUP (a)) AS s) FROM generate_series(1, 3) AS n;

-- Everything above the grouping sees the NULLs.
SELECT b % 2 AS odd, coalesce(b % 2, -1), 'k' AS label, sum(b) FROM t GROUP BY ROLLUP (odd, label) ORDER BY 1, 3;
SELECT b, count(*) FROM t GROUP BY ROLLUP (b) HAVING b IS NULL OR b = 2 ORDER BY 1;
SELECT * FROM (SELECT b, count(*) FROM t GROUP BY ROLLUP (b)) AS s WHERE b IS DISTINCT FROM 1 ORDER BY 1;
SELECT b, (SELECT (SELECT count(*) FROM t AS u WHERE u.b = t.b)), (SELECT GROUPING(b)) FROM t GROUP BY ROLLUP (b) ORDER BY 1;
SELECT b, rank() OVER (PARTITION BY GROUPING(b) ORDER BY sum(v)), lag(b) OVER (ORDER BY b DESC) FROM t GROUP BY ROLLUP (b) ORDER BY 1;
SELECT id, a, b FROM t WHERE id = 1 GROUP BY id, ROLLUP (b) ORDER BY 3;

SELECT a FROM t GROUP BY ROLLUP (id);
SELECT GROUPING(v) FROM t GROUP BY ROLLUP (a);
SELECT GROUPING(a) FROM t;
SELECT a FROM t WHERE GROUPING(a) = 0 GROUP BY a;
SELECT sum(GROUPING(a)) FROM t GROUP BY a;
SELECT GROUPING(a) FROM t GROUP BY a, 1;
SELECT 1 FROM t GROUP BY CUBE (a, a, a, a, a, a, a), CUBE (b, b, b, b, b, b);
-- Two outputs of one value are two keys.
SELECT n AS kept, n AS rolled FROM generate_series(1, 2) n GROUP BY kept, ROLLUP (rolled) ORDER BY 1, 2;
SELECT n AS kept, n AS rolled, n + 1 FROM generate_series(1, 1) n GROUP BY ROLLUP (rolled), kept ORDER BY 1, 2;
-- Of two keys of one value, GROUPING means the one listed first. So does a plain test in HAVING, if every set has that key.
SELECT x a, x b, grouping(x) FROM (VALUES (1), (2)) t(x) GROUP BY b, ROLLUP (x) HAVING x = 1 ORDER BY 1, 2;
SELECT x a, x b FROM (VALUES (1), (2)) t(x) GROUP BY b, ROLLUP (x) HAVING x = 1 OR count(*) > 5;
SELECT x a, x b, grouping(x) FROM (VALUES (1), (2)) t(x) GROUP BY ROLLUP (b), a HAVING x = 1 ORDER BY 1, 2;
