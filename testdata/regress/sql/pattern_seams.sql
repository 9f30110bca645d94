-- One large partition, which workers share at its seams, and a few small ones. The runs with tiny batches cut it many times.
CREATE TABLE walk AS
SELECT CASE WHEN i <= 2900 THEN 0 ELSE i / 30 END AS k, i, (i * i * 7 + i / 3) % 5 AS x FROM generate_series(1, 3000) AS s(i);
CREATE TABLE shuffled AS SELECT * FROM walk ORDER BY i * 7919 % 3001;

-- Conditions and measures look across a seam in both directions.
SELECT count(*), sum(began), sum(n * began), sum(before), sum(beyond), count(beyond) FROM walk MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY i
  MEASURES FIRST(i) AS began, count(*) AS n, PREV(FIRST(i), 2) AS before, NEXT(i, 3) AS beyond
  AFTER MATCH SKIP TO LAST up
  PATTERN (top down+ up+) DEFINE down AS x < PREV(x), up AS x > PREV(x) AND NEXT(x) IS NOT NULL);
SELECT count(*), sum(began), sum(n * began), sum(before), sum(beyond), count(beyond) FROM shuffled MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY i
  MEASURES FIRST(i) AS began, count(*) AS n, PREV(FIRST(i), 2) AS before, NEXT(i, 3) AS beyond
  AFTER MATCH SKIP TO LAST up
  PATTERN (top down+ up+) DEFINE down AS x < PREV(x), up AS x > PREV(x) AND NEXT(x) IS NOT NULL);

-- Each row comes out once, matched or not.
SELECT count(*), sum(i), count(label), sum(i) FILTER (WHERE label = 'B') FROM walk MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY i MEASURES CLASSIFIER() AS label ALL ROWS PER MATCH WITH UNMATCHED ROWS
  PATTERN (a b+) DEFINE a AS x > 1, b AS x < 3 AND x <= a.x AND NEXT(x) < 4);
SELECT count(*), sum(i), sum(n * i) FROM (
  SELECT i, count(*) OVER w AS n FROM walk
  WINDOW w AS (PARTITION BY k ORDER BY i ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING
    AFTER MATCH SKIP TO NEXT ROW PATTERN (a*) DEFINE a AS x >= PREV(x)));

-- A seam is neither end of the partition, and does not restart the numbering.
SELECT count(*), sum(i) FROM walk MATCH_RECOGNIZE (ORDER BY i MEASURES i AS i PATTERN (^ a b?) DEFINE b AS x = 0);
SELECT count(*), sum(i) FROM walk MATCH_RECOGNIZE (ORDER BY i MEASURES i AS i PATTERN (a b? $) DEFINE b AS x = 0);
SELECT count(*), max(number) FROM walk MATCH_RECOGNIZE (ORDER BY i MEASURES MATCH_NUMBER() AS number PATTERN (a b*) DEFINE b AS x > 0);

-- A variable that opens a loop also follows itself.
SELECT count(*), sum(n * n) FROM walk MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n PATTERN ((a b?){2,4}) DEFINE a AS x > 0, b AS x = 0);
SELECT count(*), sum(i) FROM walk MATCH_RECOGNIZE (ORDER BY i MEASURES i AS i PATTERN (PERMUTE(a, b)) DEFINE a AS x > 1, b AS x < 2);
