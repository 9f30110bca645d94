-- An error must reach the client from wherever its expression stands.
CREATE TABLE t (id integer, i integer, s smallint);
INSERT INTO t VALUES (1, 5, 1), (2, 2147483647, -32768);
SELECT i + 1 FROM t;
SELECT id FROM t ORDER BY i + 1;
SELECT id FROM t ORDER BY i + 1 LIMIT 1;
SELECT count(*) FROM t GROUP BY i + 1;
SELECT DISTINCT i + 1 FROM t;
SELECT sum(i + 1) FROM t;
SELECT rank() OVER (ORDER BY i + 1) FROM t;
SELECT count(*) OVER (PARTITION BY i + 1) FROM t;
SELECT max(i + 1) OVER () FROM t;
SELECT count(*) FROM t a JOIN t b ON a.i + 1 = b.i;
SELECT count(*) FROM t a JOIN t b ON a.i = b.i + 1;
SELECT i + 1 FROM t UNION SELECT 1;
SELECT id FROM t WHERE id IN (SELECT i + 1 FROM t);
WITH c AS MATERIALIZED (SELECT i + 1 AS j FROM t) SELECT max(a.j), max(b.j) FROM c a, c b;
