-- A column that is text only for an odd cell can be read, grouped and tested for equality.
CREATE VIEW quotes AS SELECT * FROM 'testdata/files/stray.csv';
SELECT price, count(*) FROM quotes WHERE price <> '98.00' GROUP BY price ORDER BY min(day);

-- It cannot be ordered or computed with, however it gets there.
SELECT max(price) FROM quotes;
SELECT sum(price) FROM quotes;
SELECT price * 2 FROM quotes;
SELECT day FROM quotes WHERE price > '100';
SELECT day FROM quotes WHERE price BETWEEN 1 AND 2;
WITH w AS (SELECT nullif(price, 'x') AS p FROM quotes) SELECT p FROM w UNION ALL SELECT 'y' ORDER BY 1;
SELECT rank() OVER (ORDER BY before) FROM (SELECT lag(price) OVER (ORDER BY day) AS before FROM quotes) q;
SELECT * FROM quotes MATCH_RECOGNIZE (ORDER BY day MEASURES count(*) AS n PATTERN (a b+) DEFINE b AS price > PREV(price));
SELECT * FROM quotes MATCH_RECOGNIZE (ORDER BY day MEASURES LAST(price) AS p PATTERN (a) DEFINE a AS true) ORDER BY p;

-- Each way that the hint names.
SELECT max(price) FROM read_csv('testdata/files/stray.csv', types => 'price text');
SELECT max(price::text) FROM quotes;
SELECT max(price) FROM read_csv('testdata/files/stray.csv', types => 'price numeric', null => 'see note');
SELECT max(price), count(*) FROM read_csv('testdata/files/stray.csv', types => 'price numeric', on_error => 'ignore');

-- Codes and words are simply text.
SELECT min(zip), max(note) FROM quotes;

-- JSON's quotes, and its outer objects.
SELECT px FROM 'testdata/files/wrapped.json';
SELECT max(px) FROM read_json('testdata/files/wrapped.json', records => 'Records');
SELECT max(px) FROM read_json('testdata/files/wrapped.json', records => 'Records', types => 'px numeric');

-- A column without values suits any use.
CREATE VIEW nothing AS SELECT * FROM 'testdata/files/header-only.csv';
SELECT count(*), coalesce(sum(amount), 0), round(avg(amount * 1.5), 2), max(at) - min(at) > INTERVAL '1 day' AS long
FROM nothing WHERE at > DATE '2025-01-01' AND ok;
SELECT amount - lag(amount) OVER (ORDER BY at), date_trunc('day', at), sum(amount) OVER (ORDER BY at RANGE INTERVAL '1 day' PRECEDING) FROM nothing;
SELECT * FROM nothing MATCH_RECOGNIZE (
  ORDER BY at MEASURES sum(amount) AS total PATTERN (a b+) WITHIN INTERVAL '1 hour'
  DEFINE b AS amount > 2 * PREV(amount) AND at - PREV(at) < INTERVAL '5 minutes');
SELECT amount FROM nothing UNION ALL SELECT 1.5;
CREATE TABLE t (at timestamp, amount numeric, ok boolean);
INSERT INTO t SELECT * FROM nothing;

-- Other engines' spellings.
SELECT datediff(day, at, at) FROM t;
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY at MEASURES MATCH_SEQUENCE_NUMBER() AS n PATTERN (a) DEFINE a AS ok);
SELECT 1::number;
SELECT 1 FROM dual;
SELECT * FROM t WHERE rownum <= 10;
SELECT * FROM t START WITH ok CONNECT BY PRIOR amount = amount;
SELECT * FROM t WHERE ok CONNECT BY PRIOR amount = amount;
