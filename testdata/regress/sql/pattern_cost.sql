-- regress: default settings only
CREATE TABLE t (ts bigint, x bigint);
EXPLAIN SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN ((A | B)+ C) DEFINE A AS A.x > PREV(A.x));
EXPLAIN SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (A+) DEFINE A AS x > 0 AND x < FIRST(x) + 5);
EXPLAIN SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN ((A | B)+ C) DEFINE C AS sum(A.x) < 0);
EXPLAIN SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (A B*? C) DEFINE C AS x = 1 AND ts <= A.ts + 600);
-- Each method, and each class of cost.
CREATE TABLE e (ts bigint, kind text, sku text, x numeric(12, 2));
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a gap*? b gap*? c) DEFINE b AS kind = 'cart' AND sku = a.sku, c AS x / a.x > 1.1);
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a gap*? b gap*? c) DEFINE b AS x < a.x, c AS x > b.x);
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a+ b+ c+ d) DEFINE d AS sum(a.x) = sum(b.x) + sum(c.x));
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a+) DEFINE a AS x > FIRST(x) - 5 AND max(x) - min(x) < 3);
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a+? b) DEFINE b AS x > avg(x) + stddev(x));
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN ((buy | other)+? z) DEFINE buy AS kind = 'buy', other AS kind <> 'buy', z AS sum(buy.x) > 9);
EXPLAIN SELECT * FROM e MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN ((a b)+ c) WITHIN 10 DEFINE c AS kind = 'buy');
