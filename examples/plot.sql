-- Draws the matches of v-shapes.sql.
SELECT * FROM 'examples/prices.csv'
MATCH_RECOGNIZE (
  ORDER BY day
  MEASURES CLASSIFIER() AS label
  ALL ROWS PER MATCH WITH UNMATCHED ROWS
  PATTERN (down{3,} up{3,})
  DEFINE down AS price < PREV(price), up AS price > PREV(price)
)
\plot day price label docs/v-shapes.svg
