-- char(n) is padded, and its padding does not count.
CREATE TABLE codes (c char(4) UNIQUE, v varchar(4), t text);
INSERT INTO codes VALUES ('ab', 'ab ', 'ab '), ('é     ', 'é', 'é');
INSERT INTO codes (c) VALUES ('ab ');
INSERT INTO codes (c) VALUES ('abcde');
SELECT c = 'ab ' AS literal, c = v AS varchar, c = t AS text, c = 'ab'::char(9) AS longer, c IN ('ab  ', 'x') AS listed FROM codes;
SELECT c || '|' AS joined, concat(c, '|'), length(c), octet_length(c), upper(c) || '|' AS upper, to_json(c), ARRAY[c] FROM codes;
SELECT c LIKE 'ab' AS whole, c LIKE 'ab%' AS prefix, c ~ 'b $' AS one_space, c::varchar(3) || '|' AS cast FROM codes;
SELECT 'abcde'::char(2), 'abc'::char, concat(12::char(3), '|'), '12'::char(5)::int, concat(coalesce(NULL::char(2), 'x '), '|');
SELECT count(DISTINCT x), pg_typeof(max(x)) FROM (SELECT c FROM codes UNION ALL SELECT 'ab'::char(2)) u(x);
SELECT c IN (t, t) AS among_texts, c IN (v, v) AS among_varchars FROM codes;
-- Beside a char(n), a varchar's trailing spaces do not count, with or without a length. Those of a text do.
CREATE TABLE loose (v varchar, short varchar(3), t text);
INSERT INTO loose VALUES ('ab ', 'ab ', 'ab ');
SELECT c = v AS plain, c = coalesce(short, 'x') AS merged, c = 'ab  '::varchar AS cast, v IN (c, c) AS among, c = t AS text
FROM loose, (VALUES ('ab'::char(4))) padded(c);
SELECT pg_typeof(v), pg_typeof(v || 'x') AS joined, pg_typeof(ARRAY[short, v]) AS merged FROM loose;
SELECT data_type, character_maximum_length FROM information_schema.columns WHERE table_name = 'loose' ORDER BY ordinal_position;
CREATE FUNCTION is_ab(v varchar) RETURNS boolean RETURN v = 'ab'::char(4);
SELECT is_ab(v) AS of_varchar, is_ab(t) AS of_text FROM loose;
CREATE VIEW named AS SELECT t FROM loose;
CREATE OR REPLACE VIEW named AS SELECT t::varchar FROM loose;
