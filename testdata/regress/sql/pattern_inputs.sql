-- Patterns among the rest of a query.
CREATE TABLE sales (shop text, day integer, amount integer);
INSERT INTO sales VALUES ('a', 1, 5), ('a', 2, 3), ('a', 2, 4), ('a', 3, 9), ('a', 4, 2), ('b', 1, 1), ('b', 2, 2), ('b', 3, 1);
CREATE VIEW daily AS SELECT shop, day, sum(amount) AS total FROM sales GROUP BY shop, day;

-- Two patterns that inherit their keys, beside functions that ignore them, over groups.
SELECT shop, day, count(*) OVER rise AS rising, count(*) OVER fall AS falling, row_number() OVER rise, lag(day) OVER fall
FROM sales GROUP BY shop, day
WINDOW days AS (PARTITION BY shop ORDER BY day),
  rise AS (days ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (x up+) DEFINE up AS day > PREV(day) AND day < 4),
  fall AS (days ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING PATTERN (x y) DEFINE x AS day > 1)
ORDER BY shop, day;

-- A filter on anything but the partition key sees the matches of all the rows.
SELECT * FROM daily MATCH_RECOGNIZE (PARTITION BY shop ORDER BY day MEASURES count(*) AS place
  ALL ROWS PER MATCH PATTERN (x up+) DEFINE up AS total > PREV(total))
WHERE shop = 'a' AND day > 1;

-- The other shop's last day is what has made b's attempt time out.
SELECT * FROM daily MATCH_RECOGNIZE (PARTITION BY shop ORDER BY day MEASURES x.day AS day, MATCH_STATUS() AS status
  ONE ROW PER MATCH SHOW TIMEOUT MATCHES PATTERN (x y) WITHIN 1 DEFINE x AS day = 3)
WHERE shop = 'b';

-- Over a join, over another pattern, and by keys that are expressions.
SELECT * FROM (daily JOIN (VALUES ('a', 6), ('b', 1)) AS goals(shop, goal) USING (shop))
MATCH_RECOGNIZE (PARTITION BY upper(shop) ORDER BY -day MEASURES array_agg(day) AS days PATTERN (good+) DEFINE good AS total > goal)
ORDER BY 1;
SELECT * FROM (SELECT * FROM daily MATCH_RECOGNIZE (PARTITION BY shop ORDER BY day MEASURES CLASSIFIER() AS move
  ALL ROWS PER MATCH PATTERN (up | other) DEFINE up AS total > PREV(total)))
MATCH_RECOGNIZE (PARTITION BY shop ORDER BY day MEASURES peak.day AS peak PATTERN (peak after) DEFINE peak AS move = 'UP', after AS move <> 'UP')
ORDER BY shop;

PREPARE gains (integer) AS
SELECT * FROM daily MATCH_RECOGNIZE (PARTITION BY shop ORDER BY day MEASURES day AS day PATTERN (x) DEFINE x AS total > PREV(total, $1 + 1)) ORDER BY 1, 2;
EXECUTE gains (1);
EXECUTE gains (-2);
