-- Three kinds of event in any order within five minutes.
SELECT count(*), sum(n) FROM shop MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY ts MEASURES count(*) AS n
  PATTERN (PERMUTE(carted other*?, helped other*?, bought other*?)) WITHIN INTERVAL '5 minutes'
  DEFINE carted AS kind = 'cart', helped AS kind = 'help', bought AS kind = 'buy');
