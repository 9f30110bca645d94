-- What minidb leaves out on purpose gets 0A000, not "does not exist".
CREATE TABLE t (a integer);
SELECT ts_rank_cd('a', 'b');
SELECT jsonb_to_tsvector('{}', '"all"');
SELECT tsquery('a');
SELECT 'a' @@ 'b';
SELECT int4multirange();
CREATE TABLE u (during tstzmultirange);
SELECT NULL::t;
CREATE TABLE u (whole t);
CREATE FUNCTION f(t) RETURNS integer RETURN 1;
CREATE FUNCTION f() RETURNS trigger RETURN NULL;
CREATE TYPE pair AS (a integer, b integer);
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE TRIGGER g AFTER INSERT ON t EXECUTE FUNCTION f();
ALTER TABLE t DISABLE TRIGGER ALL;
ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES t;
SELECT NULL::nosuch;
