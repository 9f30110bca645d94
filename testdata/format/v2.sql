-- The statements that made v2.db, with what version 2 added. Those after CHECKPOINT are only in v2.db-wal.
CREATE FUNCTION is_denied(outcome text) RETURNS boolean RETURN outcome = 'denied';
CREATE FUNCTION doomed() RETURNS integer RETURN 1;
CREATE TABLE logins (
  id bigint GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5) PRIMARY KEY,
  at timestamp NOT NULL, account char(6), outcome text CHECK (is_denied(outcome) OR outcome = 'accepted'),
  u uuid, b bytea, ip inet, net cidr, j jsonb, n numeric
);
CREATE UNIQUE INDEX by_u ON logins (u);
CREATE INDEX by_account ON logins (account, ip);
COMMENT ON TABLE logins IS 'a table';
COMMENT ON COLUMN logins.at IS 'a column';
CREATE LIVE VIEW break_ins WITH (lateness = '3 seconds') AS
SELECT * FROM logins MATCH_RECOGNIZE (
  PARTITION BY account ORDER BY at
  MEASURES count(denied.*) AS denials, accepted.at AS entered
  PATTERN (denied{2,} accepted) WITHIN INTERVAL '10 minutes'
  DEFINE denied AS is_denied(outcome), accepted AS outcome = 'accepted');
CREATE VIEW source AS
SELECT timestamp '2025-01-01' + i * interval '1 second' AS at, 'a' || i % 7 AS account,
  CASE WHEN i % 5 = 0 THEN 'accepted' ELSE 'denied' END AS outcome, md5(i::text)::uuid AS u, decode(md5(i::text), 'hex') AS b,
  ('10.0.0.' || i % 256)::inet AS ip, ('2001:db8:' || i % 9 || '::/48')::cidr AS net, jsonb_build_object('i', i) AS j,
  CASE WHEN i % 2 = 0 THEN 1e30 ELSE i / 3.0 END AS n, i
FROM generate_series(1, 660) AS i;
INSERT INTO logins (at, account, outcome, u, b, ip, net, j, n) SELECT * EXCLUDE (i) FROM source WHERE i <= 600;
-- A key of every type, since the journal names it by its bytes. The first view counts its matches, and the second has attempts that wait.
CREATE TABLE steps AS
SELECT 0 AS ts, 0 AS x, true AS bo, 2::smallint AS i2, -3 AS i4, 4::bigint AS i8, 0.5::real AS f4, -0.25::float8 AS f8, 1.50 AS n, 'é' AS t,
  'v'::varchar AS vc, date '2025-01-01' AS d, time '10:00' AS ti, timestamp '2025-01-01' AS tn,
  timestamptz '2025-01-01 00:00Z' AS tz, interval '1 mon 25 hours' AS iv,
  '{"b": [1.0, -2, 0, null], "a": "x"}'::jsonb AS jb, 'ab'::char(4) AS c, '\x00ff'::bytea AS b, md5('')::uuid AS u,
  '10.1.2.3/8'::inet AS ip, '2001:db8::/32'::cidr AS net, ARRAY['x', NULL] AS list, NULL::text AS nothing;
CREATE LIVE VIEW counted WITH (lateness = 1) AS
SELECT number, began, ended FROM steps MATCH_RECOGNIZE (
  PARTITION BY bo, i2, i4, i8, f4, f8, n, t, vc, d, ti, tn, tz, iv, jb, c, b, u, ip, net, list, nothing, ROW(i4, t, n, nothing) ORDER BY ts
  MEASURES MATCH_NUMBER() AS number, a.ts AS began, z.ts AS ended
  PATTERN (a gap*? z) DEFINE a AS x > 0, z AS x < 0);
CREATE LIVE VIEW undone WITH (lateness = 1) AS
SELECT * FROM steps MATCH_RECOGNIZE (
  ORDER BY ts MEASURES a.ts AS began, z.ts AS ended AFTER MATCH SKIP TO NEXT ROW
  PATTERN (a gap*? z) WITHIN 100 DEFINE a AS x > 0, z AS x = -a.x);
INSERT INTO steps SELECT v.*, s.* EXCLUDE (ts, x) FROM steps AS s, (VALUES (1, 1), (2, 2), (3, -2), (4, 3)) AS v WHERE s.ts = 0;
CHECKPOINT;
INSERT INTO steps SELECT v.*, s.* EXCLUDE (ts, x) FROM steps AS s, (VALUES (5, 0), (6, -3), (1, 9)) AS v WHERE s.ts = 0;
INSERT INTO logins (at, account, outcome, u, b, ip, net, j, n) SELECT * EXCLUDE (i) FROM source WHERE i BETWEEN 601 AND 630;
DROP FUNCTION doomed;
CREATE FUNCTION twice(n bigint) RETURNS bigint RETURN 2 * n;
COMMENT ON VIEW source IS 'a view';
