CREATE TABLE clicks AS SELECT * FROM (VALUES
  ('ann', 1, 'view', 10), ('ann', 2, 'cart', 10), ('ann', 3, 'buy', 10),
  ('bob', 1, 'view', 20), ('bob', 2, 'view', 30), ('bob', 3, 'cart', 25), ('bob', 20, 'buy', NULL),
  ('cy', 1, 'view', 5), ('cy', 1, 'help', 5)) AS t(who, ts, kind, price);

-- A funnel's drop-off, the end of a partition, a span, ties, and a variable with no DEFINE.
EXPLAIN PATTERN SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY who ORDER BY ts MEASURES count(*) AS n
  PATTERN (v other*? c other*? b) WITHIN 10 DEFINE v AS kind = 'view', c AS kind = 'cart', b AS kind = 'buy');
-- Values of the history, and the first conjunct that is not true.
EXPLAIN PATTERN SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY who ORDER BY ts, kind MEASURES count(*) AS n
  PATTERN (v+ c) DEFINE v AS kind = 'view', c AS kind = 'cart' AND price > avg(v.price));
-- Always NULL, with and without the history; no ORDER BY.
EXPLAIN PATTERN SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY who MEASURES count(*) AS n
  PATTERN (a | b | c) DEFINE a AS price > PREV(price, 5), b AS price > c.price, c AS kind = 'Buy');
-- A pattern that matches empty.
EXPLAIN PATTERN SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY who ORDER BY ts, kind MEASURES count(*) AS n
  PATTERN (v*) DEFINE v AS kind = 'view');
-- An anchor, and partial matches.
EXPLAIN PATTERN SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY who ORDER BY ts, kind MEASURES count(*) AS n
  ONE ROW PER MATCH SHOW TIMEOUT MATCHES PATTERN (c $) WITHIN 5 DEFINE c AS kind = 'cart');
-- A window's frame.
EXPLAIN PATTERN SELECT count(*) OVER w FROM clicks WINDOW w AS (PARTITION BY who ORDER BY ts, kind
  ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING PATTERN (v{2} c) DEFINE v AS kind = 'view', c AS kind = 'cart');
-- Attempts that one row stops are shown once, also where their spans differ.
EXPLAIN PATTERN SELECT * FROM generate_series(1, 12) AS s(i) MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n
  PATTERN (a+ b) WITHIN 6 DEFINE a AS i <> 5 AND i < 8, b AS i = 0);
