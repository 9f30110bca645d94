CREATE TABLE events AS SELECT i AS id, i % 7 AS visitor, i / 3 AS ts, i % 5 * 0.5::float8 AS score FROM generate_series(1, 3000) AS i;
CREATE TABLE visitors AS SELECT i AS visitor, i % 2 AS country FROM generate_series(0, 5) AS i;
CREATE TABLE countries AS SELECT * FROM (VALUES (0, 'nz'), (1, 'pe')) AS v(country, code);
