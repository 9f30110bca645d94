CREATE TABLE t (k integer, v integer);
INSERT INTO t VALUES (1, 10), (1, 11), (2, 20), (3, NULL), (NULL, 50);
-- Scalar, EXISTS and ARRAY.
SELECT k, (SELECT max(v) FROM t i WHERE i.k = o.k) AS top, EXISTS (SELECT FROM t i WHERE i.v > o.v) AS beaten,
  ARRAY(SELECT v FROM t i WHERE i.k <= o.k ORDER BY v) AS up_to
FROM t o;
SELECT (SELECT v FROM t WHERE k = 9) AS none, (SELECT v FROM t WHERE k = 2) AS one;
SELECT (SELECT v FROM t WHERE k = 1);
-- A subquery runs only for the rows that reach it.
SELECT k, CASE WHEN k > 1 THEN (SELECT v FROM t i WHERE i.k = o.k) END FROM t o;
-- Hashing the inner rows raises no error that scanning them would not.
SELECT k, (SELECT count(*) FROM t i WHERE CASE WHEN i.v <> 10 THEN 20 / (i.v - 10) = o.k END) FROM t o;
-- Two levels of correlation.
SELECT k, (SELECT sum((SELECT count(*) FROM t c WHERE c.k = a.k AND c.v <= b.v)) FROM t b WHERE b.k >= a.k) FROM t a;
-- Equal outer values that a subquery can tell apart.
SELECT (SELECT x::text FROM t LIMIT 1) FROM (VALUES (interval '1 day'), (interval '24 hours')) s(x);
SELECT (SELECT x::text FROM t LIMIT 1) FROM (VALUES ('0'::float8), ('-0'::float8)) s(x);
-- IN, ANY and ALL have three values.
SELECT x, x IN (SELECT k FROM t) AS with_null, x NOT IN (SELECT k FROM t WHERE k > 0) AS without, x IN (SELECT k FROM t WHERE false) AS empty
FROM (VALUES (1), (7), (NULL)) s(x);
SELECT x, x > ANY (SELECT k FROM t) AS gt_any, x >= ALL (SELECT k FROM t) AS ge_all, x <> ANY (SELECT k FROM t WHERE k = 1) AS ne_any,
  x = ALL (SELECT k FROM t WHERE k = 1) AS eq_all, x < ALL (SELECT k FROM t WHERE false) AS empty
FROM (VALUES (0), (1), (3), (NULL)) s(x);
SELECT x, y, (x, y) IN (SELECT k, v FROM t) AS member, (x, y) < ANY (SELECT k, v FROM t WHERE k < 3) AS below
FROM (VALUES (1, 10), (1, 12), (3, 1), (9, 50), (NULL, 20), (2, NULL)) s(x, y);
SELECT k, v, 11 IN (SELECT v FROM t i WHERE i.k = o.k) FROM t o;
-- Common tables are computed once, and only as far as they are read.
WITH r AS (SELECT random() AS x FROM generate_series(1, 3)) SELECT count(*) FROM r a JOIN r b USING (x);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i % 2 = 0 LIMIT 3;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) (SELECT i FROM n LIMIT 2) UNION ALL (SELECT i FROM n LIMIT 2 OFFSET 5);
CREATE TABLE edge (src integer, dst integer);
INSERT INTO edge VALUES (1, 2), (2, 3), (3, 1), (3, 4), (5, 6);
WITH RECURSIVE reach(node) AS (SELECT 1 UNION SELECT dst FROM edge JOIN reach ON src = node) SELECT node FROM reach ORDER BY node;
SELECT DISTINCT src, (WITH RECURSIVE reach(node) AS (SELECT o.src UNION SELECT dst FROM reach JOIN edge ON src = node) SELECT count(*) FROM reach)
FROM edge o ORDER BY src;
-- With a high LIMIT, the left rows are joined a few at a time.
CREATE TABLE steps AS SELECT i AS ts, i % 2 AS k FROM generate_series(1, 900) g(i);
SELECT count(*), count(p.ts), sum(a.ts * p.ts)
FROM steps a LEFT JOIN LATERAL (SELECT ts FROM steps b WHERE b.k = a.k AND b.ts < a.ts ORDER BY ts DESC LIMIT 400 OFFSET 3) p ON true;
SELECT sum((SELECT sum(ts) FROM (SELECT ts FROM steps b WHERE b.ts <= a.ts ORDER BY ts DESC LIMIT 700) p)) FROM steps a;
SELECT sum((SELECT ts FROM steps b WHERE b.ts <= a.ts ORDER BY ts DESC LIMIT 1 OFFSET 300)) FROM steps a;
