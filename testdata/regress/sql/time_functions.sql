SET timezone = 'America/New_York';

SELECT DATE '2024-01-31' + INTERVAL '1 month' AS a, DATE '2024-03-01' - DATE '2023-03-01' AS b, TIME '23:00' + INTERVAL '2 hours' AS c;
SELECT t + INTERVAL '1 day' AS day, t + INTERVAL '24 hours' AS hours, date_trunc('day', t), t AT TIME ZONE 'Asia/Kathmandu' AS local
FROM unnest('{2024-03-09 02:30, 2024-11-02 01:30, 2024-11-03 12:00, infinity}'::timestamptz[]) AS t;
SELECT TIMESTAMP '1969-12-31 23:00' + n * INTERVAL '90 minutes' AS shifted FROM generate_series(-1, 1) AS n;
SELECT TIMESTAMP '2024-01-01' + INTERVAL '300000 years';

SELECT TIMESTAMP '2024-03-01' - TIMESTAMP '2024-01-30 12:00' AS elapsed, age(TIMESTAMP '2024-03-01', TIMESTAMP '2023-01-30 12:00');
SELECT INTERVAL '1 month' / 7 AS a, INTERVAL '1 day' * 1.5 AS b, justify_interval('1 mon -1 hour'), make_interval(days => 2, secs => 1.5);
SELECT make_interval(1, years => 2);

SELECT extract(epoch FROM t) AS epoch, extract(week FROM t) AS week, extract(isoyear FROM t) AS year, date_part('second', t)
FROM (VALUES (TIMESTAMP '2021-01-03 00:53:07.512')) AS v(t);
SELECT date_bin('15 minutes', TIMESTAMP '1969-12-31 23:44', '2001-01-01 00:05'), date_trunc('century', TIMESTAMP '2000-06-01');
SELECT extract(hour FROM DATE '2024-01-01');
SELECT date_trunc('fortnight', TIMESTAMP '2024-01-01');

SELECT to_char(TIMESTAMPTZ '2024-07-04 15:05:09.25', 'Dy, FMMonth FMDDth YYYY "at" HH12:MI:SS.MS am TZ OF');
SELECT to_timestamp('10/Oct/2023:13:55:36 -0700', 'DD/Mon/YYYY:HH24:MI:SS TZHTZM'), to_date('2024 52 7', 'IYYY IW ID'), to_timestamp(1.7e9);
SELECT to_date('2023-02-29', 'YYYY-MM-DD');

CREATE TABLE rounded (t timestamp(0), i interval(1));
INSERT INTO rounded VALUES ('2024-01-01 23:59:59.5', '-0.25 s'), (TIMESTAMP '1999-01-01 00:00:00.5', INTERVAL '1 day 0.96 s');
SELECT t, i, extract(epoch FROM i), (t, i) OVERLAPS (t, t + INTERVAL '1 hour') AS overlap FROM rounded;
SELECT nullif(TIMESTAMP '2024-01-01', TIMESTAMPTZ '2024-01-02');
SELECT TIMESTAMP 'infinity' AT TIME ZONE 'Nowhere/City' AS unchanged;
SELECT extract(timezone FROM TIMESTAMP 'infinity') AS zone, date_part('year', DATE '-infinity');
SELECT to_char(INTERVAL '-1:02:04', 'HH24:MI:SS');
SELECT isfinite(interval '1 day');

-- An abbreviation has a history, and means first what it does in the session's zone.
SET timezone = 'UTC';
SELECT timestamptz '2005-07-01 12:00 MSK' AS summer, timestamptz '2012-01-01 12:00 MSK' AS later, timestamp '2020-01-01' AT TIME ZONE 'IST' AS israel;
SELECT timestamptz '2012-01-01 00:00Z' AT TIME ZONE 'MSK' AS local, to_timestamp('2012-12-18 11:38 MSK', 'YYYY-MM-DD HH24:MI TZ');
SET timezone = 'Asia/Kolkata';
SELECT timestamptz '2020-01-01 12:00 IST' AS india, date_add('2021-10-31 00:00+02', '1 day', 'Europe/Warsaw');
SET timezone = 'UTC';
SELECT to_char(date '2024-03-09', 'Y,YYYth DDSP'), to_date('1,582 10', 'Y,YYY MM') AS grouped, to_date('-6 05', 'CC YY') AS century,
       to_timestamp('2000 -10', 'YYYY  TZH') AS separator, date 'J2451187' AS julian;
SELECT interval '1.234' second(2) AS a, interval '1 2:03.4567' day to second(2) AS b, (interval '1 day 2:03:04')::interval day to minute AS c,
       interval 'P0002-10-15T10:30:20' AS d, interval 'P1.5e1DT1030' AS e;
CREATE TABLE waits (wait interval minute);
SELECT 'now'::timestamptz = now() AS literal, ('n' || 'ow')::timestamp = localtimestamp AS computed, '12345-06-07 08:09'::text::time AS far;
