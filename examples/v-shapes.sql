-- At least three falling days, then at least three rising ones.
SELECT * FROM 'examples/prices.csv'
MATCH_RECOGNIZE (
  ORDER BY day
  MEASURES FIRST(day) AS began, min(price) AS low, LAST(day) AS ended
  PATTERN (down{3,} up{3,})
  DEFINE down AS price < PREV(price), up AS price > PREV(price)
);
