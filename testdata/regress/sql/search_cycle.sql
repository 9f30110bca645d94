-- SEARCH and CYCLE in a recursive query.
CREATE TABLE edges (f integer, t integer, label text);
INSERT INTO edges VALUES (1, 10, 'b'), (1, 2, 'a "1"'), (2, 3, ''), (10, -4, NULL), (2, 20, 'a,b');
WITH RECURSIVE tree (f, t, label) AS (
  SELECT * FROM edges WHERE f = 1 UNION ALL SELECT e.* FROM edges e, tree WHERE e.f = tree.t
) SEARCH DEPTH FIRST BY t SET seq
SELECT * FROM tree ORDER BY seq;
WITH RECURSIVE tree (f, t, label) AS (
  SELECT * FROM edges WHERE f = 1 UNION SELECT e.* FROM tree up JOIN edges e ON e.f = up.t
) SEARCH BREADTH FIRST BY label, t SET seq
SELECT * FROM tree ORDER BY seq;
-- Keys of other types, a term whose type is cast, and a star that leaves the new column out.
WITH RECURSIVE r (n, x, i, a) AS (
  VALUES (10.5, -1.5::float8, interval '25 hours', ARRAY['b']), (9, 'NaN', '1 day', ARRAY['a', 'b']), (9.0, 2, '1 day', '{a}'), (-3, 0, '1 mon', '{}')
  UNION ALL SELECT 100, x, i, a FROM r WHERE n = -3 AND seq IS NOT NULL
) SEARCH DEPTH FIRST BY n, x SET seq CYCLE i, a SET looped USING path
SELECT n, x, looped, rank() OVER (ORDER BY path[1]), seq::text FROM r ORDER BY r.seq;
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT * FROM r WHERE cardinality(seq) < 3) SEARCH DEPTH FIRST BY n SET seq TABLE r;
INSERT INTO edges VALUES (3, 1, 'back');
WITH RECURSIVE walk (node) AS (SELECT 2 UNION ALL SELECT t FROM walk JOIN edges ON f = node)
  SEARCH BREADTH FIRST BY node SET seq CYCLE node SET seen TO 'Y' DEFAULT 'N' USING path
SELECT * FROM walk ORDER BY seq;
-- Refusals.
WITH RECURSIVE r (n) AS (SELECT 1) SEARCH DEPTH FIRST BY n SET seq TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) SEARCH DEPTH FIRST BY m SET seq TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) SEARCH DEPTH FIRST BY n SET n TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM (TABLE r) s) CYCLE n SET c USING p TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n, n FROM r) CYCLE n SET c USING p TABLE r;
WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) CYCLE n SET c USING p SELECT p[1] = '(1)' FROM r;
CREATE TABLE kept AS WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) CYCLE n SET c USING p TABLE r;
