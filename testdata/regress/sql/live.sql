-- Live views: finality, late rows, errors, and what may be done to a view and its table.
CREATE TABLE t (k text, ts int, x int, note text);
INSERT INTO t VALUES ('a', 2, 2, NULL), ('a', 1, 1, NULL);
CREATE LIVE VIEW pairs WITH (lateness = 0) AS
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES a.ts AS began, 12 / (b.ts - 9) AS odd
  PATTERN (a b) WITHIN 10 DEFINE a AS x = 1, b AS x = 2);
SELECT * FROM pairs;
SELECT seq, p.* FROM pairs AS p;
SELECT * FROM (SELECT seq, k FROM pairs) AS s;
SELECT * FROM pairs NATURAL JOIN (SELECT 'a' AS k, 7 AS seq) AS other;

COMMENT ON VIEW pairs IS 'one, then two';
\d pairs

-- A match appears in the commit of its last row, and not before.
BEGIN;
INSERT INTO t VALUES ('b', 3, 1), ('b', 4, 2);
SELECT count(*) FROM pairs;
COMMIT;
SUBSCRIBE pairs AFTER 1 WAIT '0 seconds';
COPY (SUBSCRIBE pairs AFTER (SELECT min(seq) - 1 FROM pairs) WAIT '0 seconds') TO STDOUT (FORMAT csv);

-- Late rows are stored, listed and reported.
INSERT INTO t VALUES ('c', 3, 1, 'late'), ('c', NULL, 1, 'no time'), ('c', 4, 1, 'on time');
SELECT * FROM late_rows('pairs');

-- An error fails its attempt alone.
INSERT INTO t VALUES ('c', 9, 2), ('d', 9, 1), ('d', 10, 2);
SELECT * FROM live_views;

-- Rows count as they were inserted. Nothing else makes an event.
BEGIN;
INSERT INTO t VALUES ('e', 11, 1), ('e', 12, 2);
DELETE FROM t;
COMMIT;
INSERT INTO t VALUES ('f', 13, 1);
UPDATE t SET note = 'seen';
CLUSTER t BY (k);
ALTER TABLE t ADD extra int DEFAULT 5;
ALTER TABLE t DROP note;
ALTER TABLE t RENAME TO events;
VACUUM;
INSERT INTO events VALUES ('f', 14, 2);
DELETE FROM pairs WHERE seq < 4 RETURNING seq, *;
CREATE VIEW recent AS SELECT seq, k FROM pairs;
SELECT * FROM recent;
UPDATE events SET x = 0;
ALTER TABLE events RENAME x TO y;
ALTER TABLE events ALTER x TYPE bigint;
ALTER TABLE events DROP x;
CREATE OR REPLACE TABLE events AS TABLE events;
DROP TABLE events;
INSERT INTO pairs VALUES ('z', 1, 1);
UPDATE pairs SET k = 'z';
DROP VIEW pairs;
DROP LIVE VIEW pairs;

-- After the end.
ALTER LIVE VIEW pairs ADVANCE TO 'infinity';
INSERT INTO events VALUES ('g', 100, 1);
SUBSCRIBE pairs AFTER 4;
TRUNCATE pairs;
SELECT (SELECT count(*) FROM pairs), (SELECT count(*) FROM late_rows('pairs')), watermark, matches FROM live_views;
DROP TABLE events CASCADE;
SELECT * FROM live_views;

-- A later row is not finality, and NEXT is a need.
CREATE TABLE letters (ts int, l text);
CREATE LIVE VIEW longest WITH (lateness = 0) AS SELECT * FROM letters MATCH_RECOGNIZE (ORDER BY ts MEASURES string_agg(l, '') AS taken
  PATTERN (a b c d | a b) WITHIN 100 DEFINE a AS l = 'a', b AS l = 'b', c AS l = 'c', d AS l = 'd');
CREATE LIVE VIEW peeking WITH (lateness = 0) AS SELECT * FROM letters MATCH_RECOGNIZE (ORDER BY ts MEASURES NEXT(l) AS following
  PATTERN (c) DEFINE c AS l = 'c');
INSERT INTO letters VALUES (1, 'a'), (2, 'b'), (3, 'c');
SELECT name, matches FROM live_views;
INSERT INTO letters VALUES (4, 'x');
SELECT * FROM longest, peeking;
DROP LIVE VIEW longest, peeking;

-- Sessions close by the watermark, which other keys and filtered rows move too. A timeout appears at its deadline.
CREATE TABLE clicks (id serial PRIMARY KEY, visitor text, at timestamp, kind text, cents text DEFAULT '1');
CREATE FUNCTION counts(kind text) RETURNS boolean RETURN kind <> 'bot';
CREATE LIVE VIEW sessions WITH (lateness = INTERVAL '1' MINUTE, on_late = error) AS
WITH people AS (SELECT visitor, at, cents::int AS cents FROM clicks WHERE counts(kind))
SELECT visitor, began, spent FROM people MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY at MEASURES FIRST(at) AS began, sum(cents) AS spent
  PATTERN (first more*) DEFINE more AS at <= PREV(at) + INTERVAL '30 minutes') WHERE 100 / spent > 0;
CREATE LIVE VIEW unpaid WITH (lateness = '1 minute') AS
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY visitor ORDER BY at MEASURES MATCH_STATUS() AS status ONE ROW PER MATCH SHOW TIMEOUT MATCHES
  PATTERN (ordered paid) WITHIN INTERVAL '1 hour' DEFINE ordered AS kind = 'order', paid AS kind = 'pay');
CREATE OR REPLACE FUNCTION counts(kind text) RETURNS boolean RETURN true;
INSERT INTO clicks (visitor, at, kind, cents) VALUES ('ann', '2025-01-01 10:20', 'order', '2'), ('ann', '2025-01-01 10:00', 'view', '3'),
  ('bob', '2025-01-01 10:01', 'view', 'many'), ('cy', '2025-01-01 10:02', 'view', '0'), ('ann', '2025-01-01 10:51', 'bot', 'none');
SELECT * FROM sessions;
DELETE FROM clicks WHERE kind = 'view';
ALTER LIVE VIEW sessions ADVANCE TO '2025-01-01 10:50:01';
SELECT * FROM sessions;
INSERT INTO clicks (visitor, at, kind) VALUES ('dee', '2025-01-01 10:50', 'view');
INSERT INTO clicks (id, visitor, at, kind) VALUES (1, 'ann', '2025-01-01 11:00', 'pay') ON CONFLICT (id) DO NOTHING;
INSERT INTO clicks (id, visitor, at, kind) VALUES (1, 'ann', '2025-01-01 11:00', 'pay') ON CONFLICT (id) DO UPDATE SET kind = excluded.kind;
INSERT INTO clicks (visitor, at, kind) VALUES ('eve', '2025-01-01 11:00', 'order'), ('odd', '2999-01-01', 'order');
SELECT * FROM unpaid;
INSERT INTO clicks (visitor, at, kind) VALUES ('fay', '2025-01-01 12:01', 'bot');
SELECT * FROM unpaid;
SELECT name, watermark, open_keys, held_rows, errors, last_error FROM live_views;
DROP TABLE clicks CASCADE;

-- OR REPLACE keeps the matches and the rows that are not settled, even those that the old filter would have dropped.
CREATE TABLE readings (ts numeric, a int, b int);
CREATE LIVE VIEW rises WITH (lateness = 1.5) AS SELECT * FROM (SELECT * FROM readings WHERE a > 0) AS r
MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(ts) AS began PATTERN (low high) WITHIN 5 DEFINE high AS a > PREV(a));
INSERT INTO readings VALUES (0.25, 1, 0), (0.5, 2, 0), (1.25, 1, 0), (2, 0, 1), (3, 0, 2);
SELECT watermark, open_keys, held_rows FROM live_views;
CREATE OR REPLACE LIVE VIEW rises WITH (lateness = 0) AS SELECT * FROM readings
MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(ts) AS began PATTERN (low high) WITHIN 5 DEFINE high AS b > PREV(b));
ALTER LIVE VIEW rises ADVANCE TO (SELECT max(ts) FROM readings);
SELECT seq, * FROM rises;
CREATE OR REPLACE LIVE VIEW rises WITH (lateness = 0) AS SELECT * FROM readings
MATCH_RECOGNIZE (ORDER BY a MEASURES FIRST(ts) AS began PATTERN (low) DEFINE low AS true);
CREATE OR REPLACE LIVE VIEW rises WITH (lateness = 0) AS SELECT * FROM readings
MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(ts) AS ended PATTERN (low) DEFINE low AS true);
CREATE LIVE VIEW IF NOT EXISTS rises WITH (lateness = 0) AS SELECT 1;
DROP TABLE readings CASCADE;

-- A view keeps its time zone. Keys are equal as PARTITION BY has them, and event time may be a date or a float.
CREATE TABLE kinds (at timestamptz, day date, f float8, n numeric, i interval, j jsonb, list text[]);
SET TimeZone = 'Asia/Tokyo';
CREATE LIVE VIEW by_day WITH (lateness = '36 hours', backfill = false, max_ahead = off) AS
SELECT at::date AS local, count(*) OVER w FROM kinds
WINDOW w AS (PARTITION BY n, i, j, list ORDER BY day ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING PATTERN (a{2}) WITHIN '9 days' DEFINE a AS true);
RESET TimeZone;
CREATE LIVE VIEW by_float WITH (lateness = 0.5) AS
SELECT * FROM kinds MATCH_RECOGNIZE (ORDER BY f MEASURES f AS f PATTERN (a) DEFINE a AS true);
INSERT INTO kinds VALUES ('2025-01-01 20:00Z', '2025-01-01', -1.5, 1.0, '1 day', '{"a": 1.0}', '{x,NULL}');
INSERT INTO kinds VALUES ('2025-01-02 20:00Z', '2025-01-02', 'NaN', 1.00, '24 hours', '{"a": 1}', '{x,NULL}');
INSERT INTO kinds VALUES (NULL, '2025-01-04', -1, 2, NULL, NULL, NULL);
SELECT * FROM by_day;
SELECT * FROM by_float;
SELECT name, watermark, held_rows FROM live_views;
ALTER LIVE VIEW by_float ADVANCE TO 'infinity';
SELECT * FROM by_float;

-- A view keeps the columns that * meant, whatever becomes of its table.
CREATE TABLE before (ts int, x int);
CREATE LIVE VIEW whole_rows WITH (lateness = 1) AS
SELECT * FROM before MATCH_RECOGNIZE (ORDER BY ts ALL ROWS PER MATCH PATTERN (a b) WITHIN 5 DEFINE b AS x > PREV(x));
INSERT INTO before VALUES (1, 1), (2, 2), (3, 1), (4, 0);
ALTER TABLE before ADD extra text;
ALTER TABLE before RENAME TO after;
INSERT INTO after VALUES (5, 1, 'new'), (6, 1, 'new'), (7, 1, 'new');
SELECT * FROM whole_rows;

-- A row that a filter drops is never late, though it moves the watermark. One on which the filter fails can be.
CREATE TABLE log (line text);
INSERT INTO log VALUES ('5 Failed'), ('CRON noise');
CREATE FUNCTION is_failure(word text) RETURNS boolean RETURN word = 'Failed' OR 1 / (length(word) - 1) > 1;
CREATE LIVE VIEW lenient WITH (lateness = 0) AS
SELECT * FROM (SELECT m[1]::int AS ts FROM log, regexp_match(line, '^(\d+) (\w+)') AS m WHERE is_failure(m[2]))
MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a a) WITHIN 9);
CREATE LIVE VIEW picky WITH (lateness = 0, on_late = 'error') AS
SELECT * FROM (SELECT m[1]::int AS ts FROM log, regexp_match(line, '^(\d+) (\w+)') AS m WHERE is_failure(m[2]))
MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a a) WITHIN 9);
INSERT INTO log VALUES ('more noise'), ('1 Accepted'), ('6 Failed'), ('8 Accepted');
INSERT INTO log VALUES ('noise'), ('2 Accepted'), ('7 Failed');
SELECT name, watermark, matches, late_rows FROM live_views WHERE name IN ('lenient', 'picky') ORDER BY name;
DROP LIVE VIEW picky;
INSERT INTO log VALUES ('noise'), ('2 Accepted'), ('3 X'), ('7 Failed');
SELECT * FROM late_rows('lenient');
ALTER LIVE VIEW lenient ADVANCE TO 'infinity';
INSERT INTO log VALUES ('noise');

-- A reluctant loop waits for its next row, even when time has run out for what follows it.
CREATE TABLE steps (ts int, x int);
CREATE LIVE VIEW patient WITH (lateness = 0) AS SELECT * FROM steps MATCH_RECOGNIZE (
  ORDER BY ts MEASURES a.ts AS began, c.ts AS ended PATTERN (a b*? c) WITHIN 100
  DEFINE a AS x = 1, c AS x = 2 AND ts <= PREV(ts) + 3);
INSERT INTO steps VALUES (1, 1), (2, 0);
ALTER LIVE VIEW patient ADVANCE TO 10;
INSERT INTO steps VALUES (11, 0), (12, 2);
SELECT * FROM patient;
