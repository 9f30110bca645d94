-- The release that wrote format 1 made v1-spellings.db of these statements.
CREATE TABLE words (word text CHECK (word ~ '^\pL+\z'));
INSERT INTO words VALUES ('abc');
CREATE VIEW v AS
SELECT regexp_replace(word, '(?P<middle>(?i:B))', '[\1]') AS marked, 1e-100 * 2 AS tiny, pg_typeof(word::varchar) AS type FROM words;
CREATE VIEW cities AS SELECT city FROM 'cities.csv';
