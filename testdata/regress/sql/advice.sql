-- The mistakes of a first day, and the advice that each gets.
CREATE TABLE events ("User ID" int, ts int, kind text, load double precision);
SELECT User ID FROM events;
SELECT * FROM events.csv;
SELECT * FROM "My Export.CSV";
SELECT * FROM '-';
SELECT * FROM '~/events.csv';
SELECT * FROM read_csv('examples/events.csv', header = true);
SHOW TABLES;
DELETE FROM events RETURNING old.ts;
SELECT * FROM events WHERE kind == 'view';
SELECT * FROM events WHERE kind IN (ARRAY['view', 'pay']);
SELECT count_if(kind = 'view') FROM events;
SELECT regexp_extract(kind, '(.)', 1) FROM events;
SELECT kind FROM events MATCH_RECOGNIZE (MEASURES count(*) AS n PATTERN (a) DEFINE a AS true);
SELECT * FROM events MATCH_RECOGNIZE (MEASURES count(*) AS n PATTERN (a) DEFINE a AS ts > lag(ts));
SELECT * FROM events MATCH_RECOGNIZE (MEASURES first_value(ts) AS n PATTERN (a) DEFINE a AS true);
SELECT n FROM events WINDOW w AS (MEASURES count(*) AS n ROWS CURRENT ROW PATTERN (a) DEFINE a AS true);
SELECT ts, count(*) OVER w FROM events GROUP BY ts
WINDOW w AS (ORDER BY ts ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (busy+) DEFINE busy AS sum(load) > 1);

-- Bad cells can be told from good ones.
SELECT cell, pg_input_is_valid(cell, 'integer') AS "integer", pg_input_is_valid(cell, 'numeric(3,1)') AS "numeric",
       pg_input_is_valid(cell, 'varchar(4)') AS "varchar", CASE WHEN pg_input_is_valid(cell, 'date') THEN cell::date END AS "date"
FROM unnest(ARRAY[' 12 ', '1.5', '3000000000', '2024-02-29', '2023-02-29', '', NULL]) AS cell;
SELECT pg_input_is_valid('1', 'integr');
SELECT pg_input_is_valid(1, 'integer');
SELECT pg_input_is_valid('1', kind) FROM events;

-- A log has no header.
SELECT line, left(text, 15) FROM 'examples/auth.log' LIMIT 1;

-- The column of a function in FROM goes by its own name, and by the function's alias.
SELECT *, e.value ->> 'a' AS a, e ->> 'a' AS b, e FROM json_array_elements('[{"a": 1}]') AS e;
SELECT n, g, count(*) FROM generate_series(1, 2) AS g(n) GROUP BY n ORDER BY g;
