-- Joins of every kind, with NULL and repeated keys on both sides.
CREATE TABLE l (k integer, a text);
CREATE TABLE r (k bigint, b text, w numeric);
INSERT INTO l VALUES (1, 'one'), (2, 'two'), (NULL, 'none'), (2, 'deux'), (4, 'four');
INSERT INTO r VALUES (2, 'zwei', 0.5), (3, 'drei', 1), (NULL, 'nichts', 2), (2, 'due', 2.0), (1, 'eins', NULL);
SELECT a, b FROM l JOIN r ON l.k = r.k ORDER BY a, b;
SELECT a, b FROM l LEFT JOIN r ON l.k = r.k AND w > 1 ORDER BY a, b;
SELECT a, b FROM l RIGHT JOIN r ON l.k = r.k AND a <> 'two' ORDER BY a, b;
SELECT k, a, b FROM l FULL JOIN r USING (k) ORDER BY k, a, b;
SELECT a, b FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k ORDER BY a, b;
-- A numeric key matches by value, whatever its scale.
SELECT a, b FROM l JOIN r ON l.k = w ORDER BY a, b;
-- No equality.
SELECT a, b FROM l LEFT JOIN r ON l.k > r.k ORDER BY a, b;
SELECT count(*) FROM l, r, l AS again;
-- An empty side.
SELECT a, b FROM l LEFT JOIN (SELECT * FROM r WHERE k > 9) e ON l.k = e.k ORDER BY a;
SELECT a, b FROM (SELECT * FROM l WHERE k > 9) e FULL JOIN r ON e.k = r.k ORDER BY b;
-- Semi and anti joins.
SELECT a FROM l WHERE EXISTS (SELECT FROM r WHERE r.k = l.k AND length(b) <= length(a)) ORDER BY a;
SELECT a FROM l WHERE NOT EXISTS (SELECT FROM r WHERE r.k = l.k) ORDER BY a;
-- LATERAL.
SELECT a, b FROM l LEFT JOIN LATERAL (SELECT b FROM r WHERE r.k = l.k ORDER BY b LIMIT 1) top ON true ORDER BY a;
SELECT a, n FROM l, generate_series(3, l.k) n ORDER BY a, n;
SELECT a, n FROM l LEFT JOIN LATERAL (SELECT count(*) AS n FROM r WHERE r.k <= l.k) c ON n > 1 ORDER BY a;
-- A row of NULLs is a row, and no row is none.
SELECT a, to_json(m), count(m.*) OVER (PARTITION BY a) FROM l LEFT JOIN LATERAL (SELECT max(w) FROM r WHERE r.k = l.k) m ON l.k < 4 ORDER BY a;
SELECT count(*), count(l), count(r.*), count(again) FROM l FULL JOIN r USING (k) FULL JOIN l again USING (k);
SELECT to_json(l), to_json(s) FROM l AS l (x, y), (SELECT 1 AS one) s (z) WHERE x = 1;
-- A key of GROUP BY under another spelling.
SELECT k, count(*) FROM l LEFT JOIN r USING (k) GROUP BY l.k ORDER BY 1;
SELECT (SELECT l.k) + 1, grouping((SELECT l.k)) FROM l GROUP BY ROLLUP ((SELECT l.k)) HAVING (SELECT l.k) > 1 ORDER BY 1;
