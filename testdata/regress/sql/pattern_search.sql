-- Which match wins. Each row lists the variables that accept it.
CREATE VIEW aab AS SELECT * FROM (VALUES (1, 'A'), (2, 'AB'), (3, 'B')) AS t(i, v);
SELECT * FROM aab MATCH_RECOGNIZE (ORDER BY i MEASURES string_agg(CLASSIFIER(), ' ') AS labels
  PATTERN ((A??)* B) DEFINE A AS v ~ 'A', B AS v ~ 'B');
SELECT * FROM (VALUES (1, 'B'), (2, 'AC'), (3, 'C')) AS t(i, v) MATCH_RECOGNIZE (ORDER BY i
  MEASURES string_agg(CLASSIFIER(), ' ') AS labels
  PATTERN ((A? | B){0,2} C) DEFINE A AS v ~ 'A', B AS v ~ 'B', C AS v ~ 'C');
-- One order of PERMUTE is exhausted before the next: A B C with a short A beats A C B with a long one.
SELECT * FROM (VALUES (1, 'A'), (2, 'AB'), (3, 'C'), (4, 'B')) AS t(i, v) MATCH_RECOGNIZE (ORDER BY i
  MEASURES string_agg(CLASSIFIER(), ' ') AS labels
  PATTERN (PERMUTE(A+, B, C)) DEFINE A AS v ~ 'A', B AS v ~ 'B', C AS v ~ 'C');

-- Large bounds and long permutations are not unrolled.
CREATE TABLE numbers AS SELECT i FROM generate_series(1, 3000) AS g(i);
SELECT * FROM numbers MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n
  PATTERN (A{1,1000000} (B?){2000000000}) DEFINE A AS i < 2990);
SELECT count(*), min(labels) FROM numbers MATCH_RECOGNIZE (ORDER BY i MEASURES string_agg(CLASSIFIER(), '') AS labels
  PATTERN (PERMUTE(A+, B+, C+, D+, E+, F+, G+, H+, I+, J+))
  DEFINE A AS i % 10 = 0, B AS i % 10 = 9, C AS i % 10 = 8, D AS i % 10 = 7, E AS i % 10 = 6,
         F AS i % 10 = 5, G AS i % 10 = 4, H AS i % 10 = 3, I AS i % 10 = 2, J AS i % 10 = 1);

-- An error counts only on a row that the search tests, and after no false conjunct.
CREATE VIEW divisors AS SELECT * FROM (VALUES (1, 5), (2, 0), (3, 2), (4, 1)) AS t(i, x);
SELECT i FROM divisors MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (A) DEFINE A AS x <> 0 AND 10 / x > 2);
SELECT i FROM divisors MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (A B) DEFINE A AS x = 2, B AS 10 / x > 2);
SELECT i FROM divisors MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (A B) DEFINE A AS x = 5, B AS 10 / x > 2);
SELECT i FROM divisors MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (A B+) DEFINE B AS A.x / x > 1);
SELECT * FROM divisors MATCH_RECOGNIZE (ORDER BY i MEASURES sum(10 / A.x) AS total, LAST(10 / A.x) AS last
  PATTERN (A+) DEFINE A AS x > 0);

-- A running sum that outgrows 64 bits, and one that comes back.
SELECT * FROM (VALUES (1, 9000000000000000000), (2, 9000000000000000000), (3, -9000000000000000000), (4, -9000000000000000000)) AS t(i, x)
MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n, sum(x) AS total PATTERN (A+) DEFINE A AS sum(x) > 0);
-- A rounded average is compared as it is rounded.
SELECT * FROM (VALUES (1, 3), (2, 3), (3, 4)) AS t(i, x)
MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n PATTERN (A{2} B) DEFINE B AS avg(x) * 3 < 10);

-- Time bounds: a difference counts hours, a sum follows the calendar, and a deadline may overflow.
SET timezone = 'Europe/Berlin';
CREATE VIEW spring AS SELECT * FROM (VALUES (timestamptz '2024-03-30 12:00'), ('2024-03-31 12:30'), ('2024-03-31 13:30')) AS t(ts);
SELECT * FROM spring MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (A B*) DEFINE B AS ts - A.ts <= INTERVAL '1 day');
SELECT * FROM spring MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (A B*) DEFINE B AS ts <= A.ts + INTERVAL '1 day');
SELECT * FROM (VALUES (1), (2147483640), (2147483647)) AS t(k)
MATCH_RECOGNIZE (ORDER BY k MEASURES count(*) AS n PATTERN (A+) WITHIN 10 DEFINE A AS true);
SELECT * FROM (VALUES (date '2024-01-31'), ('2024-02-28'), ('2024-02-29'), (NULL)) AS t(d)
MATCH_RECOGNIZE (ORDER BY d MEASURES FIRST(d) AS began, count(*) AS n PATTERN (A+) WITHIN INTERVAL '1 month' DEFINE A AS true);

SELECT * FROM aab MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n AFTER MATCH SKIP TO FIRST A PATTERN (A+) DEFINE A AS true);
SELECT * FROM aab MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n AFTER MATCH SKIP TO B PATTERN (A+ B?) DEFINE A AS true);

-- Aggregates in DEFINE over long runs, consecutive and not, and after backtracking.
CREATE TABLE cycle AS SELECT i, i * i % 23 + i / 40 AS x FROM generate_series(1, 120) AS s(i);
SELECT * FROM cycle MATCH_RECOGNIZE (ORDER BY i MEASURES FIRST(i) AS began, count(*) AS n
  PATTERN (a+ b) DEFINE a AS count(DISTINCT a.x) <= 13, b AS x = 1 AND count(DISTINCT x) >= 12);
SELECT * FROM cycle MATCH_RECOGNIZE (ORDER BY i MEASURES FIRST(i) AS began, count(*) AS n
  PATTERN ((a | b)+) DEFINE a AS i % 30 <> 0 AND var_pop(a.x) < 30, b AS i % 30 = 0);

-- Seconds between rows, and NULLs that count as equal.
CREATE TABLE beats AS SELECT timestamp '2024-01-31' + i * i * interval '0.25 seconds' AS at, nullif(i / 3 % 3, 1)::text AS kind
FROM generate_series(1, 14) AS s(i);
INSERT INTO beats VALUES ('2024-02-01 00:00:00.25', NULL);
SELECT * FROM beats MATCH_RECOGNIZE (ORDER BY at MEASURES FIRST(at) AS began, count(*) AS n
  PATTERN (a b*) DEFINE b AS extract(epoch FROM at - a.at) <= 8.75 OR extract(epoch FROM at - a.at) = 86351.25);
SELECT * FROM beats MATCH_RECOGNIZE (ORDER BY at MEASURES FIRST(kind) AS kind, count(*) AS n
  PATTERN (a b*) DEFINE b AS kind IS NOT DISTINCT FROM a.kind);
