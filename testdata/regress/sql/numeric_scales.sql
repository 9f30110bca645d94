-- A numeric has its 38 digits whatever its neighbours are.
SELECT round(a / t, 2) FROM (VALUES (0.01, 98765432.10), (98765432109.10, 0.03)) v(a, t);
CREATE TABLE n (id int, x numeric UNIQUE);
INSERT INTO n VALUES (1, 1e19), (2, 1 / 3.0), (3, -1e37), (4, NULL), (5, 1e-40), (6, 0), (7, -2.5), (8, 1e37);
INSERT INTO n VALUES (9, 0.333333333333333333330);
SELECT id, x FROM n ORDER BY x;
SELECT id FROM n ORDER BY x DESC LIMIT 3;
SELECT x, count(*) FROM (SELECT x FROM n UNION ALL SELECT x * 1.0 FROM n WHERE id < 6) t GROUP BY x ORDER BY x;
SELECT a.id, b.id FROM n a JOIN n b ON a.x = -b.x ORDER BY 1;
SELECT count(*) FROM n a JOIN n b ON a.x < b.x;
SELECT id FROM n WHERE x IN (1e19, 1e-40, 7) OR x > 1e30 ORDER BY id;
SELECT id, -x AS negated, x * 2 AS doubled, round(x, 1), x::float8, greatest(x, 0.25), coalesce(x, 1e-45) FROM n ORDER BY id;
SELECT min(x), max(x), count(DISTINCT x), percentile_disc(0.5) WITHIN GROUP (ORDER BY x), array_agg(x ORDER BY x) FROM n;
UPDATE n SET x = x / 4 WHERE id IN (1, 5);
SELECT x FROM n WHERE id IN (1, 5) ORDER BY id;

-- A sum is rounded once, so what cancels out leaves the rest whole. So does a row that leaves a frame.
SELECT sum(x), avg(x) FROM n WHERE id IN (3, 5, 8);
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), lag(x) OVER (ORDER BY id), rank() OVER (ORDER BY x)
FROM n WHERE id BETWEEN 3 AND 6 ORDER BY id;
SELECT avg(x) FROM (VALUES (9e37), (8e37)) v(x);
SELECT var_pop(x), stddev_pop(x) FROM (VALUES (1e-30), (3e-30)) v(x);

-- Tiny values keep their digits.
SELECT 1e-20 * 1e-20 AS product, 1e-30 / 3e20 AS quotient, sqrt(4e-80) AS root, 1e-50::float8::numeric AS "cast";
SELECT exp(-100.0), round(ln(1e-400), 10) AS ln, 0.5 ^ 200 AS power, to_char(1.25e-120, '9.99EEEE');
SELECT 1.2345678901234567 * 7.6543210987654321 AS exact;
SELECT 1e-9000 * 1e-9000;

SELECT * FROM n MATCH_RECOGNIZE (
  ORDER BY id MEASURES FIRST(id) AS first_id, max(x) AS top, sum(x) AS total
  PATTERN (a up+) DEFINE up AS x > PREV(x) AND x > FIRST(x) AND max(x) > 0);
