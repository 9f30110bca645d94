-- NOT NULL, CHECK, PRIMARY KEY and UNIQUE. A statement that breaks one changes nothing.
CREATE TABLE item (
  id integer PRIMARY KEY,
  code varchar(3) UNIQUE,
  qty integer NOT NULL CHECK (qty >= 0),
  low integer, high integer,
  CHECK (low < high),
  CONSTRAINT pair UNIQUE (low, high));
INSERT INTO item VALUES (1, 'a', 5, 1, 2), (2, NULL, 0, NULL, 2), (3, NULL, 1, NULL, 2);
INSERT INTO item VALUES (4, 'b', 1), (1, 'c', 1);
INSERT INTO item VALUES (4, 'b', 1), (5, 'b', 1);
INSERT INTO item VALUES (4, 'b', 1, 1, 2);
INSERT INTO item VALUES (NULL, 'b', 1);
INSERT INTO item (id) VALUES (4);
INSERT INTO item VALUES (4, 'b', -1);
INSERT INTO item VALUES (4, 'b', 1, 2, 1);
INSERT INTO item VALUES (4, 'long', 1);
UPDATE item SET qty = qty - 1;
UPDATE item SET qty = NULL WHERE id = 3;
UPDATE item SET id = 1 WHERE id = 3;
UPDATE item SET code = 'z';
SELECT * FROM item;

-- A key is free again once its row has gone.
DELETE FROM item WHERE id = 1;
INSERT INTO item VALUES (1, 'a', 5, 1, 2);
-- Keys are checked when the whole UPDATE is done.
UPDATE item SET id = id + 1;
SELECT id, code FROM item;

-- Keys compare by value.
CREATE TABLE keyed (n numeric UNIQUE, f double precision UNIQUE, i interval UNIQUE);
INSERT INTO keyed VALUES (1.5, 0, '1 day');
INSERT INTO keyed (n) VALUES (1.50);
INSERT INTO keyed (f) VALUES ('-0');
INSERT INTO keyed (i) VALUES ('24 hours');

CREATE TABLE risky (n integer CHECK (10 / n > 0));
INSERT INTO risky VALUES (0);

CREATE TABLE bad (a integer PRIMARY KEY, b integer PRIMARY KEY);
CREATE TABLE bad (a integer, PRIMARY KEY (b));
CREATE TABLE bad (a integer, UNIQUE (a, a));
CREATE TABLE bad (a integer CHECK (a));
CREATE TABLE bad (a integer CHECK (a > (SELECT 1)));
CREATE TABLE bad (a integer CHECK (sum(a) > 0));
CREATE TABLE bad (a integer CONSTRAINT c CHECK (a > 0), CONSTRAINT c CHECK (a < 9));

SELECT constraint_name, constraint_type FROM information_schema.table_constraints
WHERE table_name = 'item' AND constraint_name NOT LIKE '%not_null' ORDER BY 1;
