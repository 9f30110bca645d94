-- ALTER TABLE, CLUSTER and VACUUM.
CREATE TABLE t (id integer, "Net Price" numeric CHECK (t."Net Price" >= 0 AND "Net Price" < id * 100));
INSERT INTO t VALUES (1, 10), (2, 20);
ALTER TABLE t ADD COLUMN note text, ADD flag boolean NOT NULL DEFAULT true, ADD n serial;
INSERT INTO t (id) VALUES (3);
SELECT * FROM t;
ALTER TABLE t ADD COLUMN note text;
ALTER TABLE t ADD COLUMN IF NOT EXISTS note text;
ALTER TABLE t ADD COLUMN must integer NOT NULL;
ALTER TABLE t ADD COLUMN same integer DEFAULT 1 UNIQUE;
ALTER TABLE t ADD COLUMN low integer DEFAULT 1 CHECK (low > 1);
ALTER TABLE t ADD COLUMN chance double precision DEFAULT random() UNIQUE;
SELECT count(DISTINCT chance) FROM t;
-- All actions happen, or none.
ALTER TABLE t DROP COLUMN chance, DROP COLUMN missing;
ALTER TABLE t DROP COLUMN chance, DROP COLUMN IF EXISTS missing, DROP note;
-- A new column does not show the values of a dropped one.
ALTER TABLE t DROP flag, ADD flag boolean;
SELECT * FROM t;

-- A check follows its column and its table through renames.
ALTER TABLE t RENAME COLUMN "Net Price" TO price;
ALTER TABLE t RENAME COLUMN id TO "order";
ALTER TABLE t RENAME TO u;
INSERT INTO u VALUES (4, 400);
INSERT INTO u VALUES (4, 399) RETURNING *;
ALTER TABLE u RENAME COLUMN price TO n;
ALTER TABLE u RENAME COLUMN prize TO cost;
CREATE TABLE other (a integer);
ALTER TABLE u RENAME TO other;
ALTER TABLE t ADD x integer;
ALTER TABLE IF EXISTS t ADD x integer;

ALTER TABLE u ADD CONSTRAINT cheap CHECK (price < 100);
ALTER TABLE u ADD PRIMARY KEY (price);
ALTER TABLE u ADD PRIMARY KEY ("order");
INSERT INTO u VALUES (4, 1);
ALTER TABLE u ALTER COLUMN "order" DROP NOT NULL;
ALTER TABLE u DROP CONSTRAINT u_pkey, DROP CONSTRAINT t_check;
ALTER TABLE u DROP CONSTRAINT u_pkey;
ALTER TABLE u ALTER price SET NOT NULL;
ALTER TABLE u ALTER price SET DEFAULT 5, ALTER n SET DEFAULT -1;
INSERT INTO u ("order") VALUES (4) RETURNING *;
ALTER TABLE u ALTER price DROP DEFAULT;
INSERT INTO u ("order") VALUES (0) RETURNING *;

CLUSTER u BY (price DESC NULLS LAST, "order");
SELECT * FROM u;
CLUSTER u BY (prise);
CLUSTER u BY (1 / "order");
DELETE FROM u WHERE price IS NULL;
VACUUM;
VACUUM u;
VACUUM missing;
ANALYZE u;
CHECKPOINT;
SELECT * FROM u;
ALTER TABLE other DROP COLUMN a;

-- A check keeps reading its column when another takes the spelling that it used.
CREATE TABLE cased ("Close" integer CHECK (close > 0), "a""b" integer CHECK ("a""b" > 0));
ALTER TABLE cased ADD close integer;
ALTER TABLE cased RENAME "a""b" TO ab;
INSERT INTO cased VALUES (0, 1, 1);
INSERT INTO cased VALUES (1, 0, 1);
