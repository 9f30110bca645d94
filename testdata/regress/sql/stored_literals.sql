-- A literal in a default, a check or a view means what it meant when it was defined.
SET timezone = 'Asia/Tokyo';
CREATE TABLE shifts (
  began timestamptz DEFAULT '2024-03-01 09:00' CHECK (began >= timestamptz $$2024-03-01$$),
  breaks timestamptz[] DEFAULT '{2024-03-01 12:00}', wall timestamp DEFAULT '2024-03-01 09:00', note text DEFAULT 'today');
ALTER TABLE shifts ADD ended timestamptz, ALTER ended SET DEFAULT E'2024-03-01 17:00', ADD CHECK (ended IN ('2024-03-01 17:00', '2024-03-02'));
CREATE VIEW early AS SELECT began FROM shifts WHERE began < '2024-03-01 10:00' UNION ALL SELECT '2024-01-01';
SET timezone = 'America/New_York';
INSERT INTO shifts DEFAULT VALUES;
INSERT INTO shifts (began) VALUES ('2024-02-29 15:00Z'), ('2024-03-01 01:00Z');
INSERT INTO shifts (began) VALUES ('2024-02-29 14:59Z');
SET timezone = 'UTC';
TABLE shifts;
TABLE early;
DESCRIBE shifts;
SELECT pg_get_viewdef('early'::regclass);
CREATE TABLE fixed (day date DEFAULT 'today', at timestamptz DEFAULT 'now');
SELECT column_name, column_default ~ '^.[0-9]{4}-' AS is_spelt_out FROM information_schema.columns WHERE table_name = 'fixed';
