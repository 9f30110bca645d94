-- PREPARE, EXECUTE and DEALLOCATE.
CREATE TABLE t (id integer, day date, price numeric(6,2));
PREPARE add AS INSERT INTO t VALUES ($1, $2, $3) RETURNING *;
EXECUTE add (1, '2024-02-29', 1.005);
EXECUTE add (1 + 1, NULL, '7');
EXECUTE add (3, 'someday', 1);
EXECUTE add (3, true, 1);
EXECUTE add (3);
PREPARE add AS SELECT 1;
PREPARE top (bigint) AS SELECT id, $2 || '!' AS shout FROM t WHERE id >= $1 LIMIT $3;
EXECUTE top (1, 'hey', 1);
PREPARE ratio (integer) AS SELECT id, 10 / (id - $1) FROM t;
EXECUTE ratio (2);
SELECT name, parameter_types, from_sql FROM pg_prepared_statements ORDER BY name;
PREPARE bad AS SELECT missing FROM t;
SELECT $1;

-- Each execution sees the tables as they are then, and a rollback keeps the statement.
BEGIN;
PREPARE total AS SELECT sum(price) FROM t;
ROLLBACK;
DELETE FROM t WHERE id = 1;
EXECUTE total;
DROP TABLE t;
EXECUTE total;

DEALLOCATE total;
EXECUTE total;
DEALLOCATE rato;
DEALLOCATE ALL;
SELECT count(*) FROM pg_prepared_statements;
