-- The first release made v1-definitions.db of these statements, whose text would mean something else today.
CREATE TABLE t (k integer, at timestamptz DEFAULT '2024-03-01 09:00' CHECK (at > '2024-01-01'));
INSERT INTO t (k) VALUES (1), (3);
CREATE VIEW aliased AS SELECT asof.k FROM t asof JOIN (VALUES (1)) u (k) USING (k);
CREATE VIEW doubled AS SELECT * FROM (VALUES ((7, 8))) v (a, b);
