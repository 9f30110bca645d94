-- Joins, subqueries, set operations and WITH.
CREATE TABLE l (k integer, a text);
CREATE TABLE r (k bigint, b text);
INSERT INTO l VALUES (1, 'l1'), (2, 'l2'), (NULL, 'l0');
INSERT INTO r VALUES (2, 'r2'), (2, 'r2b'), (3, 'r3'), (NULL, 'r0');

SELECT * FROM l JOIN r USING (k) ORDER BY b;
SELECT *, l.k, r.k FROM l NATURAL FULL JOIN r ORDER BY a, b;
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND b <> 'r2' AND a <> 'l1' ORDER BY a;
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE b IS NULL ORDER BY a;
SELECT * FROM l FULL JOIN r ON l.k = r.k WHERE b > 'r2' ORDER BY b;
SELECT * FROM l LEFT JOIN (SELECT k, 1 AS one FROM r) r USING (k) WHERE one IS NULL ORDER BY a;
SELECT j.x, j.b FROM (l RIGHT JOIN r USING (k)) AS j(x) ORDER BY b;
SELECT k FROM l, r;
SELECT * FROM l, l;
SELECT * FROM l JOIN r USING (a);
SELECT * FROM l, r JOIN r r2 ON l.k = r2.k;

SELECT a, n, place FROM l, generate_series(k, 2) WITH ORDINALITY AS g(n, place) ORDER BY a, n;
SELECT a, b FROM l LEFT JOIN LATERAL (SELECT b FROM r WHERE r.k > l.k ORDER BY b LIMIT 1) s ON true ORDER BY a;
SELECT a, twice FROM l, LATERAL (SELECT k * 2 AS twice WHERE k > 1) s;
SELECT * FROM l, (SELECT l.k) s;
SELECT * FROM l RIGHT JOIN LATERAL (SELECT l.k) s ON true;

SELECT a, k IN (SELECT k FROM r), k NOT IN (SELECT k FROM r WHERE k > 0), k < ALL (SELECT k FROM r WHERE k > 0),
       (SELECT count(*) FROM r WHERE r.k = l.k), ARRAY(SELECT b FROM r WHERE r.k = l.k ORDER BY b DESC) FROM l ORDER BY a;
SELECT a FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND b > a);
SELECT a FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k) ORDER BY a;
SELECT a FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND a = 'l1') ORDER BY a;
SELECT a FROM l WHERE k NOT IN (SELECT k FROM r);
SELECT a FROM l WHERE (k, 'r2') IN (SELECT k, b FROM r) AND (k, a) = (SELECT 2, 'l2');
SELECT a FROM l WHERE EXISTS (SELECT max(k) FROM r WHERE r.k = l.k) ORDER BY a;
SELECT (SELECT sum(l.k) FROM r LIMIT 1) FROM l;
SELECT (SELECT k FROM r);
SELECT (SELECT k, b FROM r);
SELECT 1 IN (SELECT k, b FROM r);

SELECT k FROM l UNION SELECT k FROM r UNION SELECT '7' ORDER BY k DESC LIMIT 3;
SELECT k FROM r EXCEPT ALL SELECT k FROM l INTERSECT SELECT 2.0 ORDER BY 1;
SELECT * FROM (SELECT k, a FROM l UNION ALL SELECT k, b FROM r) u WHERE k = 2 ORDER BY a;
SELECT k FROM l UNION SELECT k, b FROM r;
SELECT k FROM l UNION SELECT b FROM r;
SELECT k FROM l UNION SELECT k FROM r ORDER BY k + 1;
VALUES (2, NULL), (1.5, 'x') ORDER BY column1;
VALUES (1), (2, 3);

WITH l AS (SELECT k + 10 AS k FROM l), both_ends (lo, hi) AS (SELECT min(k), max(k) FROM l) SELECT * FROM l, both_ends ORDER BY k;
WITH once AS (SELECT random() AS x), unused AS (SELECT 1 / 0) SELECT a.x = b.x FROM once a, once b;
SELECT a, (WITH mine AS (SELECT b FROM r WHERE r.k = l.k) SELECT count(*) FROM mine, mine m2) FROM l ORDER BY a;
WITH RECURSIVE total AS (SELECT sum(n) FROM up), up (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM up WHERE n < 100) TABLE total;
WITH RECURSIVE ring (n) AS (SELECT 0 UNION SELECT (n + 2) % 3 FROM ring) TABLE ring;
WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT n FROM endless LIMIT 2;
WITH RECURSIVE word (w) AS (SELECT 'a'::varchar(2) UNION SELECT w || 'b' FROM word WHERE length(w) < 3) SELECT w, w::varchar(2) FROM word;
WITH x AS (SELECT 1), x AS (SELECT 2) TABLE x;
WITH RECURSIVE x (n) AS (SELECT n FROM x) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION SELECT x.n FROM x, x y) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION SELECT (SELECT n FROM x)) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION SELECT k FROM l LEFT JOIN x ON true) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION SELECT max(n) FROM x) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION SELECT n + 0.5 FROM x) TABLE x;
WITH RECURSIVE x (n) AS (SELECT 1 UNION TABLE y), y AS (TABLE x) TABLE x;

-- The rows that a write joins to.
UPDATE l SET a = a || '+' FROM r WHERE l.k = r.k RETURNING l.*, r.k;
WITH gone AS (SELECT 3 AS k) DELETE FROM r USING gone WHERE r.k = gone.k RETURNING b, (SELECT count(*) FROM gone);
INSERT INTO l (a, k) SELECT 5, '6' RETURNING *;
INSERT INTO l VALUES (1, 'x', 3);
INSERT INTO l (k, a) VALUES (1);
INSERT INTO l (k) VALUES (true);
UPDATE l SET k = 1, k = 2;
-- An alias for the columns of USING.
SELECT j.*, l.a FROM l FULL JOIN r USING (k) AS j WHERE j.k > 2 ORDER BY 1;
SELECT j.a FROM l JOIN r USING (k) AS j;
