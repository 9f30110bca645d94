-- No history; the yardstick for the others.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  PATTERN (top down+ up+) DEFINE down AS price < PREV(price), up AS price > PREV(price));
