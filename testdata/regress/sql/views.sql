-- Views, and what they depend on.
CREATE TABLE t (a integer, b text, spare integer);
INSERT INTO t VALUES (1, 'one', 0), (2, 'two', 0);
CREATE VIEW v (n) AS SELECT a, b FROM t WHERE a > 1;
CREATE VIEW w AS SELECT *, n * 10 AS ten FROM v;
SELECT * FROM w;
CREATE VIEW v AS SELECT 1;
CREATE VIEW bad (x, y) AS SELECT 1;
CREATE VIEW bad AS SELECT a, a FROM t;
CREATE VIEW bad AS SELECT missing FROM t;
CREATE OR REPLACE VIEW t AS SELECT 1;
CREATE OR REPLACE VIEW v AS SELECT a AS n FROM t;
CREATE OR REPLACE VIEW v AS SELECT a, b FROM t;
CREATE OR REPLACE VIEW v (n) AS SELECT b AS a, b FROM t;
CREATE OR REPLACE VIEW v AS SELECT n, b FROM w;
TRUNCATE v;
DELETE FROM w;

-- A view keeps its meaning whatever happens to the names and columns below it.
CREATE OR REPLACE VIEW v (n) AS SELECT a, b, -a AS minus FROM t;
SELECT * FROM w;
CREATE TABLE s (x integer, y integer);
INSERT INTO s VALUES (1, 2);
CREATE VIEW starred AS SELECT *, 'last' AS z FROM s;
ALTER TABLE s ADD COLUMN added integer DEFAULT 9;
ALTER TABLE s RENAME x TO swap;
ALTER TABLE s RENAME y TO x;
ALTER TABLE s RENAME TO renamed;
CREATE TABLE s (x text);
CREATE TEMP TABLE renamed (x text);
SELECT * FROM starred WHERE x = 1;
ALTER VIEW v RENAME TO inner_view;
ALTER TABLE t DROP COLUMN spare;
SELECT * FROM w;

CREATE VIEW of_temp AS SELECT * FROM renamed;
SELECT table_name, table_type FROM information_schema.tables
WHERE table_schema = 'public' OR table_schema LIKE 'pg_temp%' ORDER BY 1, 2;

DROP TABLE t;
DROP VIEW inner_view;
ALTER TABLE t DROP COLUMN b;
DROP TABLE w;
DROP VIEW inner_view, w;
CREATE VIEW v AS SELECT a FROM t WHERE EXISTS (SELECT 1 FROM t AS u WHERE u.b = 'one');
CREATE VIEW w AS SELECT * FROM v;
ALTER TABLE t DROP COLUMN b CASCADE;
SELECT * FROM w;
DROP TABLE public.renamed CASCADE;
DROP VIEW IF EXISTS starred;
