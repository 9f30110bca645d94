-- Purchases of more than 1,200.00 in all within two hours.
SELECT count(*), sum(n) FROM shop MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY ts MEASURES count(*) AS n
  PATTERN ((buy | other)+? tipping) WITHIN INTERVAL '2 hours' SUBSET buys = (buy, tipping)
  DEFINE buy AS kind = 'buy', other AS kind <> 'buy', tipping AS kind = 'buy' AND sum(buys.amount) > 1200.00);
