-- Hold until the price falls to a stop that tightens after ten ticks.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  PATTERN (entry hold* stop)
  DEFINE hold AS price > greatest(entry.price - 0.20, max(price) - CASE WHEN count(hold.*) <= 10 THEN 0.50 ELSE 0.25 END));
