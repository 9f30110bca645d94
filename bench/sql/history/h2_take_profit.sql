-- For every tick, the first later one that is more than 1.00 higher.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  AFTER MATCH SKIP TO NEXT ROW PATTERN (entry wait*? gain) DEFINE gain AS price > entry.price + 1.00);
