-- Stretches that stay near their own average.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  PATTERN (calm+) DEFINE calm AS abs(price - avg(price)) < 0.20);
