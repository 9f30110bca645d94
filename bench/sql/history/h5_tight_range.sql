-- Twenty or more ticks within 0.30 of each other.
SELECT count(*), sum(n) FROM walk MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n
  PATTERN (flat{20,}) DEFINE flat AS max(price) - min(price) < 0.30);
