-- 36 different cities within half an hour.
SELECT count(*), sum(n) FROM shop MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY ts MEASURES count(*) AS n
  PATTERN (earlier+? tipping) WITHIN INTERVAL '30 minutes' DEFINE tipping AS count(DISTINCT city) >= 36);
