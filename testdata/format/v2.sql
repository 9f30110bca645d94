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
CHECKPOINT;
INSERT INTO logins (at, account, outcome, u, b, ip, net, j, n) SELECT * EXCLUDE (i) FROM source WHERE i BETWEEN 601 AND 630;
DROP FUNCTION doomed;
CREATE FUNCTION twice(n bigint) RETURNS bigint RETURN 2 * n;
COMMENT ON VIEW source IS 'a view';
