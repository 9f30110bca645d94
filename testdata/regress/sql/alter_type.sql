-- ALTER COLUMN ... TYPE.
CREATE TABLE t (id serial PRIMARY KEY, code text UNIQUE, price numeric NOT NULL DEFAULT 1.5 CHECK (price > 0), day text DEFAULT 'soon');
INSERT INTO t (code, price, day) VALUES ('1', 0.4, '2025-01-02'), ('01', 2.5, 'n/a'), (NULL, 3, NULL);
ALTER TABLE t ADD COLUMN late int DEFAULT 7;
ALTER TABLE t ALTER id TYPE bigint, ALTER COLUMN late SET DATA TYPE text;
INSERT INTO t (code, day) VALUES ('4', '2025-03-04') RETURNING id, pg_typeof(id), late || '!' AS late;

-- A change that fails leaves the table as it was.
ALTER TABLE t ALTER code TYPE int;
ALTER TABLE t ALTER code TYPE int USING code::int;
ALTER TABLE t ALTER code TYPE varchar(1);
ALTER TABLE t ALTER price TYPE int;
ALTER TABLE t ALTER price TYPE text;
ALTER TABLE t ALTER price TYPE real USING NULL;
ALTER TABLE t ALTER price TYPE real USING (SELECT 1);
ALTER TABLE t ALTER price TYPE real USING max(price);
ALTER TABLE t ALTER day TYPE date USING day::date;
ALTER TABLE t ALTER day DROP DEFAULT, ALTER day TYPE date USING day::date;
ALTER TABLE t ALTER id TYPE date USING current_date + id::int;
ALTER TABLE t ALTER nothing TYPE int;
CREATE VIEW prices AS SELECT price FROM t;
ALTER TABLE t ALTER price TYPE real;
BEGIN;
ALTER TABLE t ALTER late DROP DEFAULT, ALTER late TYPE int[] USING ARRAY[id];
SELECT late FROM t WHERE id = 2;
ROLLBACK;
SELECT * FROM t ORDER BY id;

ALTER TABLE t ALTER day DROP DEFAULT, ALTER day TYPE date USING CASE WHEN pg_input_is_valid(day, 'date') THEN day::date END;
ALTER TABLE t ALTER code TYPE int USING code::int + 10 * id;
SELECT id, code, day + 1 AS next_day FROM t ORDER BY id;
INSERT INTO t (code) VALUES (11);
SELECT sum(price) FROM prices;
