-- Functions in SQL.
CREATE TABLE ticks (sym text, ts integer, price numeric(6, 2));
INSERT INTO ticks VALUES ('a', 1, 10), ('a', 2, 9), ('a', 3, 7), ('a', 4, 8), ('b', 1, 5), ('b', 2, NULL);
CREATE FUNCTION falls(now numeric, before numeric, share numeric DEFAULT 0.05) RETURNS boolean RETURN now < before * (1 - share);
SELECT falls(9, 10), falls(9, 10, 0.2), falls(before => 9, now => 10), falls(9, share => 0, before => '9.5'), public.falls(NULL, 1);
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY sym ORDER BY ts MEASURES LAST(ts) AS ended, falls(min(price), FIRST(price), 0.25) AS deep
  PATTERN (top down+) DEFINE down AS falls(price, PREV(price)));
CREATE FUNCTION label(integer, text = '#') RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $2 || $1; $$;
CREATE FUNCTION label(day date) RETURNS varchar(2) AS 'SELECT to_char(label.day, ''Mon'')' LANGUAGE 'sql';
SELECT label(ts % 2), label(date '2024-03-01'), label(count(*)::int, 'n') FROM ticks GROUP BY label(ts % 2) ORDER BY 1;
SELECT * FROM label(7);
PREPARE labelled AS SELECT label($1, $2);
EXECUTE labelled(3, 'p');
-- NULL reaches the body unless the function is strict. The result is cast as in an assignment.
CREATE FUNCTION lax(x integer) RETURNS integer CALLED ON NULL INPUT RETURN coalesce(x, 0) + 0.6;
CREATE FUNCTION firm(x integer) RETURNS integer RETURNS NULL ON NULL INPUT RETURN coalesce(x, 0);
SELECT x, lax(x), firm(x) FROM (VALUES (1), (NULL)) t (x);
CREATE FUNCTION apart(a integer, b integer) RETURNS boolean STRICT RETURN a > 0 AND b IS DISTINCT FROM 1;
SELECT a, b, apart(a, b), (SELECT 1 WHERE apart(a, b)) AS passes, (SELECT 1 WHERE NOT apart(a, b)) AS fails
FROM (VALUES (1, 2), (1, NULL), (0, NULL), (NULL, 1), (1, 1)) t (a, b);
-- An argument is computed once.
CREATE FUNCTION minus_itself(x float8) RETURNS float8 RETURN x - x;
SELECT max(abs(minus_itself(random()))) FROM generate_series(1, 100);
-- A query gives its first row. A column hides a parameter of its name.
CREATE FUNCTION price_at(sym text, at integer) RETURNS numeric LANGUAGE sql STABLE
  AS $$ SELECT price FROM ticks WHERE sym = price_at.sym AND ts <= at ORDER BY ts DESC $$;
CREATE FUNCTION top_price(text) RETURNS numeric RETURN (SELECT max(price) FROM ticks WHERE sym = $1);
SELECT i, price_at('a', i), top_price('b') FROM generate_series(0, 40) i WHERE i IN (0, 2, 40);
SELECT sum(price_at('a', i)) FROM generate_series(0, 40) i;
SELECT sym, top_price(sym) FROM ticks GROUP BY sym ORDER BY sym;
SELECT * FROM ticks MATCH_RECOGNIZE (ORDER BY sym, ts MEASURES a.ts AS at, a.sym AS s PATTERN (a) DEFINE a AS price = top_price(sym));
SELECT top_price(sym), top_price(sym) + 1 FROM ticks GROUP BY top_price(sym) ORDER BY 1;
CREATE FUNCTION head(integer[]) RETURNS integer LANGUAGE sql AS 'SELECT unnest($1) + 1';
SELECT head('{4,7}'), head('{}');
-- A literal in RETURN is read once.
SET timezone = 'Asia/Tokyo';
CREATE FUNCTION opening() RETURNS timestamptz RETURN '2024-03-01 09:00';
SET timezone = 'UTC';
SELECT opening();
SELECT name, arguments, result, definition FROM minidb_functions WHERE name IN ('opening', 'firm');
-- Replacing a function changes what calls it.
CREATE FUNCTION lowest() RETURNS integer RETURN 1;
CREATE FUNCTION enough(n integer) RETURNS boolean RETURN n >= lowest();
CREATE TABLE lots (n integer DEFAULT lowest() CHECK (enough(n)));
CREATE VIEW passing AS SELECT ts FROM ticks WHERE enough(ts);
CREATE VIEW counted AS SELECT count(*) FROM passing;
CREATE OR REPLACE FUNCTION lowest() RETURNS integer RETURN 3;
INSERT INTO lots DEFAULT VALUES RETURNING n, (TABLE counted);
INSERT INTO lots VALUES (2);
BEGIN;
DROP FUNCTION enough, lowest CASCADE;
ROLLBACK;
DROP FUNCTION lowest();
DROP FUNCTION lowest() CASCADE;
INSERT INTO lots VALUES (DEFAULT), (2) RETURNING n;
DROP FUNCTION label;
DROP FUNCTION IF EXISTS label(day date), label(text), nosuch;
SELECT label(date '2024-03-01');
-- A function may take a type's name, and a stored cast by that name stays one.
CREATE VIEW cast_only AS SELECT double(2);
CREATE FUNCTION double(x integer) RETURNS integer RETURN 2 * x;
SELECT double(2), (TABLE cast_only);
-- Refusals.
CREATE FUNCTION lax(y integer) RETURNS integer RETURN 1;
CREATE OR REPLACE FUNCTION lax(y integer) RETURNS integer RETURN 1;
CREATE OR REPLACE FUNCTION lax(x integer) RETURNS text RETURN 1;
CREATE OR REPLACE FUNCTION lax(x integer) RETURNS integer RETURN lax(x - 1);
CREATE FUNCTION abs(text) RETURNS text RETURN $1;
CREATE FUNCTION f(x integer) RETURNS date RETURN x;
CREATE FUNCTION f(x integer) RETURNS integer RETURN y;
CREATE FUNCTION f(x integer) RETURNS integer LANGUAGE sql AS 'SELECT $2';
CREATE FUNCTION f(x integer) RETURNS integer RETURN sum(x);
CREATE FUNCTION f(x integer) RETURNS boolean RETURN x < PREV(x);
CREATE FUNCTION f(x integer = 1, y integer) RETURNS integer RETURN x;
CREATE FUNCTION f() RETURNS integer LANGUAGE sql AS 'SELECT 1, 2';
CREATE FUNCTION f() RETURNS integer LANGUAGE sql AS 'DELETE FROM lots RETURNING n';
CREATE FUNCTION f() RETURNS integer LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE FUNCTION f() RETURNS SETOF integer RETURN 1;
CREATE FUNCTION f(OUT x integer) RETURN 1;
CREATE FUNCTION f() RETURNS integer QUICK RETURN 1;
CREATE TABLE bad (s text CHECK (top_price(s) > 0));
SELECT falls(1);
SELECT fals(1, 2);
SELECT falls(1, 2) OVER ();
