-- EXPLAIN, and EXPLAIN ANALYZE without what varies from run to run.
-- regress: default settings only
CREATE TABLE ticks AS SELECT n % 3 AS sym, n AS at, n * 37 % 11 AS price FROM generate_series(1, 30) AS n;
CREATE TABLE names (sym integer, name text);
EXPLAIN SELECT 1 + 1 AS two;
EXPLAIN SELECT name, max(price) + 1 AS top FROM ticks JOIN names USING (sym) WHERE at > 10 GROUP BY name ORDER BY top DESC LIMIT 3;
EXPLAIN VERBOSE SELECT at AS moment FROM ticks WHERE price = (SELECT max(price) FROM ticks t WHERE t.sym = ticks.sym);
EXPLAIN WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r EXCEPT VALUES (1), (2);
EXPLAIN SELECT lag(price) OVER w, sum(price) OVER (w ROWS 2 PRECEDING) FROM ticks WINDOW w AS (PARTITION BY sym ORDER BY at);
EXPLAIN SELECT * FROM ticks MATCH_RECOGNIZE (
  PARTITION BY sym ORDER BY at MEASURES FIRST(at) AS began, count(*) AS length
  PATTERN (down+ up+) DEFINE down AS price < PREV(price), up AS price > PREV(price));

-- Only ANALYZE runs the statement.
EXPLAIN DELETE FROM ticks WHERE at > 20;
EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, BUFFERS OFF) SELECT at FROM ticks WHERE price > 5;
EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, BUFFERS OFF) INSERT INTO names VALUES (1, 'one'), (2, 'two');
SELECT (SELECT count(*) FROM ticks) AS ticks, (SELECT count(*) FROM names) AS names;
PREPARE one AS SELECT name FROM names WHERE sym = $1;
EXPLAIN EXECUTE one (2);

EXPLAIN PATTERN SELECT * FROM ticks MATCH_RECOGNIZE (
  PARTITION BY sym ORDER BY at MEASURES count(*) AS length
  PATTERN (up+ crash) DEFINE up AS price > PREV(price), crash AS price < PREV(price) - 20);
EXPLAIN PATTERN SELECT * FROM names;
EXPLAIN (FORMAT JSON) SELECT 1;
EXPLAIN (FAST) SELECT 1;
