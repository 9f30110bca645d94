-- A peak, the time below it, and the recovery; some peaks never recover.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  PATTERN (peak under+ back) DEFINE under AS price < peak.price, back AS price >= peak.price);
