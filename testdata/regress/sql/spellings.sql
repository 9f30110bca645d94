-- The spellings that DuckDB has made familiar.
CREATE TABLE sales (id serial PRIMARY KEY, shop text NOT NULL, item text DEFAULT 'tea', n integer, UNIQUE (shop, item));
INSERT INTO sales (shop, item, n) VALUES ('north', 'tea', 1), ('north', 'jam', 2), ('south', 'tea', 4);
SELECT upper(shop), 'x' AS mark, sum(n), rank() OVER (ORDER BY sum(n)) FROM sales GROUP BY ALL ORDER BY 1;
SELECT item, length(item) + count(*) AS mixed FROM sales GROUP BY ALL HAVING count(*) > 1;
SELECT 'none' AS mark, count(*) FROM sales WHERE n > 9 GROUP BY ALL;
SELECT shop FROM sales GROUP BY ALL QUALIFY row_number() OVER (ORDER BY shop) = 2;
SELECT n + count(*) FROM sales GROUP BY ALL;
SELECT * EXCLUDE (id, "ITEM") FROM sales;
SELECT * EXCLUDE id FROM sales LIMIT 1;
SELECT * EXCLUDE (id, a.n, b.item) FROM sales a JOIN sales b USING (shop) LIMIT 1;
SELECT b.* EXCLUDE (shop), 1 exclude FROM sales b LIMIT 1;
SELECT * EXCLUDE (itme) FROM sales;
SELECT n EXCLUDE (id) FROM sales;
DESCRIBE sales;
DESC SELECT shop, avg(n) FROM sales GROUP BY ALL;
DESCRIBE generate_series(1, 2);
DESCRIBE sails;
-- A replaced table may be read by its own query, and keeps its views if it keeps their columns.
CREATE VIEW totals AS SELECT shop, sum(n) FROM sales GROUP BY ALL;
CREATE OR REPLACE TABLE sales AS SELECT n * 10 AS n, shop FROM sales;
SELECT * FROM totals ORDER BY shop;
CREATE OR REPLACE TABLE sales (shop text, n bigint);
CREATE OR REPLACE TABLE sales AS SELECT 1 / (n - 40) AS n, shop FROM sales;
TABLE sales;
CREATE OR REPLACE TABLE totals (n integer);
CREATE OR REPLACE TABLE fresh (n integer);
-- Without DEFINE every variable accepts every row.
SELECT * FROM generate_series(1, 5) i MATCH_RECOGNIZE (ORDER BY i MEASURES a.i AS one, b.i AS other PATTERN (a b));
SELECT i, count(*) OVER (ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (a{2})) FROM generate_series(1, 3) i;
SELECT * FROM generate_series(1, 2) i MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n, CLASSIFIER() AS c ALL ROWS PER MATCH PATTERN (()));
SELECT * FROM generate_series(1, 2) i MATCH_RECOGNIZE (ORDER BY i MEASURES MATCH_NUMBER() AS m PATTERN (^));
