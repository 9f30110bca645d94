-- Indexes, and look-ups by them. The rows lie in pages and in memory, and their keys are in no order.
CREATE TABLE t (id bigint PRIMARY KEY, a integer, b text, n numeric, f double precision);
INSERT INTO t SELECT i * 7919 % 70001, i % 5000, 'b' || i % 7, i / 4.0, i FROM generate_series(1, 70000) i;
INSERT INTO t VALUES (-1, 17, 'b3', 1.50, '-0'), (-2, NULL, NULL, NULL, 'NaN');
CREATE INDEX ON t (a, b);
CREATE INDEX ON t (a, b);
CREATE INDEX by_n ON t USING btree (n DESC NULLS LAST);
CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS by_f ON t (f);
CREATE INDEX IF NOT EXISTS by_f ON t (a);
SELECT * FROM t WHERE id = 7919;
SELECT id FROM t WHERE id IN (-1, 7919, NULL, 7919, 70000, 99999, 9999999999);
SELECT id FROM t WHERE id = ANY (ARRAY[70000, -2, NULL]);
SELECT count(*) FROM t WHERE id = ALL (ARRAY[1, 2]) OR id = ANY ('{}');
SELECT id FROM t WHERE a = 17 AND b IN ('b3', 'b4');
SELECT count(*) FROM t WHERE a = 17;
SELECT count(*) FROM t WHERE a IN (1, 9999999999);
SELECT id FROM t WHERE n = 1.5;
SELECT id FROM t WHERE f IN (0, 'NaN');
UPDATE t SET a = 17 WHERE id = 7919 RETURNING id;
DELETE FROM t WHERE id IN (-1, 70000) RETURNING id;
SELECT count(*) FROM t WHERE a = 17;
SELECT count(*) FROM t WHERE id IN (-1, 70000);
ALTER TABLE t ADD c integer DEFAULT 3;
CREATE INDEX by_c ON t (c);
SELECT count(*) FROM t WHERE c = 3;
ALTER TABLE t DROP a;
DROP INDEX t_a_b_idx1;
SELECT id FROM t WHERE n = 2;

-- A unique index is a key, but no constraint.
INSERT INTO t (id, f) VALUES (-3, 5);
INSERT INTO t (id, f) VALUES (-3, 5) ON CONFLICT (f) DO UPDATE SET b = 'again' RETURNING id, b;
CREATE UNIQUE INDEX ON t (c);
ALTER TABLE t DROP CONSTRAINT by_f;
ALTER TABLE t ADD CONSTRAINT by_n UNIQUE (f);
DROP INDEX t_pkey;
ALTER INDEX by_f RENAME TO by_n;
ALTER INDEX by_f RENAME TO t_f;
DROP INDEX CONCURRENTLY IF EXISTS by_f, public.t_f;
INSERT INTO t (id, f) VALUES (-3, 5);
DROP INDEX t;
CREATE INDEX t ON t (id);
CREATE TABLE by_n (a integer);
CREATE INDEX ON t (nope);
CREATE INDEX ON t (lower(b));
CREATE INDEX ON t (b) WHERE id > 0;
CREATE INDEX ON t USING gin (b);

-- Comments.
CREATE VIEW v AS SELECT id FROM t;
COMMENT ON TABLE t IS 'rows';
COMMENT ON COLUMN public.t.id IS 'the key';
COMMENT ON COLUMN v.id IS 'the same';
COMMENT ON VIEW v IS NULL;
COMMENT ON INDEX by_n IS 'index';
COMMENT ON CONSTRAINT t_pkey ON t IS 'constraint';
COMMENT ON TABLE v IS 'wrong kind';
COMMENT ON COLUMN v.nope IS '';
COMMENT ON CONSTRAINT by_n ON t IS '';
COMMENT ON SCHEMA public IS '';

-- Locks.
LOCK t;
BEGIN;
LOCK TABLE t, v IN SHARE ROW EXCLUSIVE MODE NOWAIT;
SELECT id FROM t WHERE id = 1 LIMIT 1 FOR UPDATE OF t SKIP LOCKED;
SELECT * FROM (SELECT id FROM t ORDER BY id FOR KEY SHARE LIMIT 1) s;
LOCK nope;
ROLLBACK;
BEGIN READ ONLY;
LOCK t IN ACCESS SHARE MODE;
SELECT (SELECT id FROM t WHERE id = 1 FOR NO KEY UPDATE);
ROLLBACK;
CREATE VIEW locking AS SELECT id FROM t FOR UPDATE;

-- Values that are equal without being the same.
CREATE TABLE k AS
SELECT i, ('c' || i)::char(8) AS c, ('{"a": ' || i || ', "b": 0}')::jsonb AS j, md5(i::text)::uuid AS u, i * interval '1 day' AS v,
  (i / 4.0)::real AS r, date '2000-01-01' + i AS d, ('10.0.' || i / 256 || '.' || i % 256)::inet AS ip
FROM generate_series(1, 3000) i;
CREATE INDEX ON k (c);
CREATE INDEX ON k (j);
CREATE INDEX ON k (u);
CREATE INDEX ON k (v);
CREATE INDEX ON k (r);
CREATE INDEX ON k (d);
CREATE INDEX ON k (ip);
SELECT (SELECT i FROM k WHERE c = 'c30 '), (SELECT i FROM k WHERE c IN ('c30', 'x')), (SELECT i FROM k WHERE c = 'c30'::text),
  (SELECT i FROM k WHERE j = '{"b":0,"a":30.0}'), (SELECT i FROM k WHERE u = md5('30')::uuid), (SELECT i FROM k WHERE v = '1 month'),
  (SELECT i FROM k WHERE r = 7.5), (SELECT i FROM k WHERE r = ANY (ARRAY[7.5::real])), (SELECT i FROM k WHERE d = timestamp '2000-01-31'),
  (SELECT i FROM k WHERE ip = '10.0.0.30/32'), (SELECT i FROM k WHERE ip = '10.0.0.30'::cidr);
