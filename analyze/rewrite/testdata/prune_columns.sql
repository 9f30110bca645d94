SELECT sum(n) FROM (SELECT *, rank() OVER (ORDER BY id) FROM events MATCH_RECOGNIZE (ORDER BY id MEASURES count(*) AS n, max(ts) AS latest ALL ROWS PER MATCH PATTERN (a+) DEFINE a AS score > 0));
WITH e AS (SELECT * FROM events) SELECT max(x) FROM (SELECT id AS x, score FROM e UNION ALL SELECT ts, score FROM e);
SELECT count(*) FROM (SELECT DISTINCT visitor, score FROM events);
