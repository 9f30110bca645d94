-- SET, SHOW, RESET and the functions over settings.
SHOW timezone;
SET TIME ZONE 'america/new_york';
SHOW TIME ZONE;
SELECT timestamptz '2024-07-01 12:00+00';
SET TIME ZONE -8;
SELECT timestamptz '2024-07-01 12:00+00';
SET timezone TO 'Mars/Olympus';
SET timezone TO DEFAULT;
SELECT current_setting('TimeZone'), current_setting('missing', true) IS NULL AS absent;

SET statement_timeout = 90000;
SHOW statement_timeout;
SET lock_timeout = '1.5min';
SHOW lock_timeout;
SET lock_timeout = '3 weeks';
SET lock_timeout = -1;
RESET ALL;
SHOW statement_timeout;
SET statement_timeout = '20ms';
SELECT pg_sleep(60);
RESET statement_timeout;

BEGIN;
SET application_name = 'kept';
SET LOCAL application_name = 'local';
SHOW application_name;
COMMIT;
SHOW application_name;
SET LOCAL application_name = 'ignored';
SELECT set_config('application_name', 'by function', false);
SHOW application_name;
SET client_min_messages = warning;
DROP TABLE IF EXISTS missing;
DISCARD ALL;
DROP TABLE IF EXISTS missing;

SET memory_limit = '1.5GB';
SHOW memory_limit;
SET memory_limit = '1kB';
SET threads = 0;
SET threads = many;
SET treads = 1;
SET pattern_navigation = 'FRAME';
SET pattern_navigation = 'sideways';
SELECT name, setting, context, vartype, enumvals, reset_val FROM pg_settings WHERE name = 'pattern_navigation';
SET shared_buffers = '1GB';
SET server_version = '9';
SET DateStyle = ISO, MDY;
SET DateStyle = German;
SET standard_conforming_strings = off;
SET client_encoding = 'utf-8';
SET client_encoding = 'LATIN1';
-- What only tunes PostgreSQL is passed over.
SET work_mem = '1GB';
RESET enable_hashjoin;
SHOW work_mem;
