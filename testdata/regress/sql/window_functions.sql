CREATE TABLE w (id int, g text, k int, v int, at timestamp);
INSERT INTO w VALUES
  (1, 'a', 1, 10, '2024-01-01 10:00'), (2, 'b', 1, NULL, '2024-01-01 10:05'), (3, 'a', 2, NULL, '2024-01-01 10:10'),
  (4, 'a', 2, 0, '2024-01-01 10:30'), (5, 'b', NULL, 7, NULL), (6, 'a', 5, 40, '2024-01-01 10:35'),
  (7, 'b', 3, 8, '2024-01-01 10:12'), (8, 'a', 6, NULL, '2024-01-02 09:00');
SELECT g, k, rank() OVER p, dense_rank() OVER p, percent_rank() OVER p, cume_dist() OVER p, sum(v) OVER p, count(*) OVER ()
FROM w WINDOW p AS (PARTITION BY g ORDER BY k) ORDER BY g, k, id;
SELECT id, row_number() OVER p, ntile(3) OVER p, lag(v) OVER p, lead(v, 2, -id) OVER p, lag(id, k) OVER p, nth_value(v, 4) OVER p
FROM w WINDOW p AS (ORDER BY id) ORDER BY id;
SELECT id, k,
  array_agg(id) OVER (ORDER BY k, id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) AS "rows",
  sum(id) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING) AS "range",
  sum(id) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) AS "groups",
  count(*) OVER (ORDER BY at RANGE INTERVAL '10 minutes' PRECEDING) AS recent
FROM w ORDER BY id;
-- An offset may reach past the range of the key.
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 1 FOLLOWING AND 9223372036854775807 FOLLOWING)
FROM (VALUES (-1), (9223372036854775806), (9223372036854775807)) AS v(x) ORDER BY x;
-- A row that no frame reads raises no error.
SELECT id, sum(100 / v) FILTER (WHERE v <> 0) OVER p, first_value(100 / v) OVER p FROM w WINDOW p AS (ORDER BY id) ORDER BY id;
SELECT sum(v) OVER (ROWS -1 PRECEDING) FROM w;
SELECT sum(v) OVER (ROWS BETWEEN CURRENT ROW AND NULL FOLLOWING) FROM w;
SELECT sum(v) OVER (ORDER BY at RANGE INTERVAL '-1 day' PRECEDING) FROM w;
SELECT ntile(0) OVER () FROM w;
SELECT nth_value(v, 0) OVER () FROM w;
-- Ties keep their input order.
SELECT id, row_number() OVER (ORDER BY g DESC) FROM w ORDER BY g LIMIT 6;
SELECT id, v, lag(v) IGNORE NULLS OVER p, lead(v, 2) IGNORE NULLS OVER p, last_value(v) IGNORE NULLS OVER p, nth_value(v, 2) IGNORE NULLS OVER p
FROM w WINDOW p AS (ORDER BY id) ORDER BY id;
-- A moving median, beside the same from a subquery.
SELECT id, percentile_cont(ARRAY[0.5, 1]) WITHIN GROUP (ORDER BY id * id % 11) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 3 FOLLOWING EXCLUDE CURRENT ROW) AS moving,
  (SELECT percentile_cont(ARRAY[0.5, 1]) WITHIN GROUP (ORDER BY u.id * u.id % 11) FROM w AS u WHERE abs(u.id - w.id) BETWEEN 1 AND 3) AS plain
FROM w ORDER BY id;
