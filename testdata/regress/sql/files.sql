-- Files in FROM and COPY.
SELECT * FROM 'testdata/files/prices.csv';
SELECT * FROM 'testdata/files/prices.csv' MATCH_RECOGNIZE (
  ORDER BY day MEASURES FIRST(day) AS since, LAST(close) AS low
  PATTERN (TOP DOWN+) DEFINE DOWN AS close < PREV(close));
SELECT filename, count(*), max(day) FROM read_csv('testdata/files/pri*.csv', filename => true) GROUP BY 1;

SELECT day FROM 'testdata/files/ambiguous.csv';
SELECT day FROM read_csv('testdata/files/ambiguous.csv', date_order => 'DMY');

SELECT at, who ->> 'name' AS name, who -> 'roles' ->> 0 AS role FROM 'testdata/files/logins.jsonl';
SELECT line, substring(text FROM '"name":"(\w+)"') AS name FROM read_lines('testdata/files/logins.jsonl');

-- A COPY that fails loads nothing.
CREATE TABLE prices (close numeric(5,2), day date);
COPY prices FROM 'testdata/files/prices.csv';
SELECT count(*) FROM prices;
ALTER TABLE prices DROP COLUMN close;
ALTER TABLE prices ADD COLUMN close numeric(8,2);
COPY prices FROM 'testdata/files/prices.csv';
COPY prices TO STDOUT (FORMAT json);

SELECT * FROM 'testdata/files/none.csv';
SELECT * FROM read_csv('testdata/files/prices.csv', header => 'maybe');
