SELECT id FROM events e LEFT JOIN visitors v ON e.visitor = v.visitor WHERE id < 9 AND country = 1;
SELECT * FROM (SELECT visitor, score, count(*) AS n FROM events GROUP BY 1, 2) WHERE visitor = 1 AND score > 1 AND n > 1;
SELECT * FROM events MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY id ALL ROWS PER MATCH PATTERN (a b) DEFINE b AS score < PREV(score)) WHERE visitor = 1 AND id < 50;
SELECT * FROM events MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY id MEASURES MATCH_STATUS() AS status ONE ROW PER MATCH SHOW TIMEOUT MATCHES PATTERN (a b) WITHIN 5 DEFINE a AS id > 2990) WHERE visitor = 1;
SELECT * FROM (SELECT visitor FROM visitors LIMIT 3) WHERE visitor > 1;
SELECT (SELECT count(*) FROM events e WHERE e.visitor = v.visitor AND id > 5) FROM visitors v;
