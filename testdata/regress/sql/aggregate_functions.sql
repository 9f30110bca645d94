CREATE TABLE m (id int, g text, i int, n numeric(6,2), f double precision, s text, iv interval, ok boolean);
INSERT INTO m VALUES
  (1, 'a', 3, 1.50, 0.5, 'x', '1 day', true),
  (2, 'a', 5, -2.25, 2, 'y', '3 hours', true),
  (3, 'a', 5, NULL, 4.25, NULL, '1 mon', false),
  (4, 'b', NULL, 10.00, NULL, 'x', NULL, NULL),
  (5, 'b', 12, 0.10, -1, 'z', '-2 days', true),
  (6, 'c', NULL, NULL, NULL, NULL, NULL, NULL);
SELECT g, count(*), count(i), count(DISTINCT i), sum(i), sum(n), sum(f), sum(iv) FROM m GROUP BY g ORDER BY g;
SELECT g, round(avg(i), 6) AS i, round(avg(n), 6) AS n, avg(f), avg(iv) FROM m GROUP BY g ORDER BY g;
SELECT min(i), max(n), min(f), max(s), max(iv), bool_and(ok), bool_or(ok), bit_and(i), bit_or(i), bit_xor(i) FROM m;
SELECT count(*), sum(i), avg(f), max(s), array_agg(i), string_agg(s, ','), stddev(i), corr(f, i) FROM m WHERE id < 0;
SELECT string_agg(s, ',' ORDER BY id DESC), string_agg(DISTINCT s, '-'), string_agg(s, NULL), array_agg(i ORDER BY f NULLS FIRST, id), array_agg(DISTINCT i) FROM m;
SELECT round(var_pop(i), 10) AS var_pop, round(variance(n), 10) AS variance, round(stddev(i), 10) AS stddev, stddev_pop(f) FROM m;
SELECT regr_count(f, i), covar_pop(f, i), round(corr(f, i)::numeric, 10) AS corr, round(regr_slope(f, i)::numeric, 10) AS slope, regr_avgx(f, i) FROM m;
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY i), percentile_cont(ARRAY[0, 0.5, NULL]) WITHIN GROUP (ORDER BY iv),
       percentile_disc(0.5) WITHIN GROUP (ORDER BY s DESC), mode() WITHIN GROUP (ORDER BY i) FROM m;
-- Sums are exact beyond 64 bits, and NaN is the greatest float.
SELECT sum(x), round(avg(x)) AS avg FROM (VALUES (9223372036854775807), (9223372036854775807), (1)) AS v(x);
SELECT min(x), max(x), sum(x), variance(x) FROM (VALUES ('NaN'::float8), ('-Infinity'), (1)) AS v(x);
SELECT sum(x) FROM (VALUES (1e308::float8), (1e308)) AS v(x);
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY i) FROM m;
-- The first of tied rows wins, and its value may be NULL.
SELECT g, min_by(id, i), max_by(id, i), max_by(s, f), any_value(i) FROM m GROUP BY g ORDER BY g;
