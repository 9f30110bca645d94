-- A float is rounded as it prints. Other numbers keep PostgreSQL's round.
SELECT round(2.675::float8, 2) AS a, round(-1.005::float8, 2) AS b, round(1234.5::float8, -2) AS c, round(-0.001::float8, 2) AS d,
       round(1e300::float8, 2) AS e, round(1.5e-300::float8, 300) AS f, round('NaN'::float8, 1) AS g, round(2.675::real, 2) AS h;
SELECT trunc(0.29::float8, 2) AS a, trunc(-1.239::float8, 2) AS b, pg_typeof(round(5, 2)), pg_typeof(round(5::float8, 2));
SELECT count(*) FROM generate_series(-20000, 20000) i, generate_series(0, 4) n
WHERE round(i / 8000.0::float8, n) <> round(i / 8000.0, n)::float8 OR trunc(i / 1000.0::float8, n) <> trunc(i / 1000.0, n)::float8;
SELECT round(1.7e308::float8, -308);

-- median
CREATE TABLE calls (id int, host text, ms int, price numeric(6, 2), at timestamp);
INSERT INTO calls VALUES
  (1, 'a', 10, 1.00, '2024-01-01'), (2, 'a', 40, 1.05, '2024-01-02'), (3, 'a', NULL, NULL, NULL),
  (4, 'b', 7, 2.50, '2024-01-05'), (5, 'b', 7, 9.00, '2024-01-03'), (6, 'b', 100, 3.00, '2024-01-09'), (7, 'c', NULL, NULL, NULL);
SELECT host, median(ms), median(DISTINCT ms) AS once, median(ms / 4::float8) AS float, median(price) AS price, median(at) AS at,
       median(at::date) AS day, median(at - '2024-01-01') AS age, median(ms) FILTER (WHERE id > 4) AS late
FROM calls GROUP BY host ORDER BY host;
SELECT id, median(ms) OVER (ORDER BY id ROWS 2 PRECEDING) AS moving, median(ms) OVER (ORDER BY id) AS running FROM calls;
SELECT * FROM calls MATCH_RECOGNIZE (
  ORDER BY id MEASURES spike.id AS id, median(usual.ms) AS usual
  PATTERN (usual+ spike) DEFINE spike AS ms > 5 * median(usual.ms));
SELECT median(x) FROM (VALUES (9223372036854775807), (9223372036854775806)) v(x);
SELECT median(host) FROM calls;

-- The rank that one more row would have.
SELECT rank(10) WITHIN GROUP (ORDER BY ms), dense_rank(10) WITHIN GROUP (ORDER BY ms DESC),
       percent_rank(10) WITHIN GROUP (ORDER BY ms), cume_dist('b', NULL) WITHIN GROUP (ORDER BY host, ms NULLS FIRST)
FROM calls;
SELECT rank(ms) WITHIN GROUP (ORDER BY ms) FROM calls;

-- TRY_CAST
SELECT x, TRY_CAST(x AS int) AS int, TRY_CAST(x AS numeric(3, 1)) AS numeric, TRY_CAST(x AS date) AS date, TRY_CAST(x AS int[]) AS list
FROM (VALUES ('12'), ('n/a'), (NULL), (' 1.25 '), ('99999999999'), ('2024-02-29'), ('2023-02-29'), ('NaN'), ('{1,2}'), ('{1,x}')) v(x);
SELECT TRY_CAST('x' AS int) AS a, TRY_CAST(NULL AS date) AS b, TRY_CAST(1e10 AS int) AS c, TRY_CAST(1 AS text) AS try_cast;
SELECT count(n), sum(n) FROM (SELECT TRY_CAST(CASE WHEN i % 7 = 0 THEN '-' ELSE i::text END AS int) FROM generate_series(1, 10000) i) t(n);
SELECT TRY_CAST(1 / (id - 1) AS smallint) FROM calls;
SELECT TRY_CAST(at AS boolean) FROM calls;

SELECT sind(30), cosd(60) AS cos, cosd(90) AS zero, tand(-45), asind(0.5), acosd(-0.5), atan2d(1, -1);
SELECT unistr('caf\00e9 \ud83d\ude00 \\'), casefold('ÉA'), array_fill('x'::text, ARRAY[3]), array_dims(ARRAY[5, 6]);
