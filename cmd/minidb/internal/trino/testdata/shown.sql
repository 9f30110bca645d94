SELECT id AS "Odd ""name""", 'x'') OR 1=1 --$1' || word AS "select", E'tab\there\\' FROM mixed ORDER BY amount DESC LIMIT 3;
SELECT ratio::integer, sum(big) FROM mixed GROUP BY 1;
SELECT * FROM mixed MATCH_RECOGNIZE (PARTITION BY grp ORDER BY at MEASURES count(a.*) AS n, PREV(FIRST(word IS NULL)) AS missing
  PATTERN (a+) WITHIN INTERVAL '5 minutes' DEFINE a AS flag);
SELECT count(*) OVER w FROM mixed
WINDOW w AS (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (up+) DEFINE up AS amount > PREV(amount));
SET pattern_navigation = 'frame';
SELECT count(*) OVER w FROM mixed
WINDOW w AS (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (up+) DEFINE up AS amount > PREV(amount));
\d mixed
SELECT * EXCLUDE (id), count(*) FROM mixed MATCH_RECOGNIZE (ORDER BY id MEASURES a.id AS id, count(*) AS n PATTERN (a b)) GROUP BY ALL;
