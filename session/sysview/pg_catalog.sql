-- PostgreSQL's catalogs, as views of the relations in catalog.go. They have the columns that drivers and psql read.
-- The fixed OIDs are those that PostgreSQL gives to the same things.

CREATE VIEW pg_catalog.pg_namespace AS
SELECT oid::oid, nspname, 10::oid AS nspowner, NULL::text[] AS nspacl
FROM (VALUES (13000, 'information_schema'), (11, 'pg_catalog'), (13001, 'pg_temp'), (2200, 'public')) AS n (oid, nspname);

CREATE VIEW pg_catalog.pg_database AS
SELECT 5::oid AS oid, current_database() AS datname, 10::oid AS datdba, 6 AS encoding, false AS datistemplate,
  true AS datallowconn, 'b' AS datlocprovider, 'C' AS datcollate, 'C' AS datctype, 'C' AS datlocale,
  NULL AS daticulocale, NULL AS daticurules, NULL::text[] AS datacl, -1 AS datconnlimit, 1663::oid AS dattablespace;

CREATE VIEW pg_catalog.pg_tablespace AS
SELECT 1663::oid AS oid, 'pg_default' AS spcname, 10::oid AS spcowner, NULL::text[] AS spcacl, NULL::text[] AS spcoptions;

CREATE VIEW pg_catalog.pg_roles AS
SELECT 10::oid AS oid, current_user AS rolname, false AS rolsuper, true AS rolinherit, false AS rolcreaterole,
  false AS rolcreatedb, true AS rolcanlogin, false AS rolreplication, false AS rolbypassrls, -1 AS rolconnlimit,
  NULL::timestamptz AS rolvaliduntil;

-- Tools that copy a definition write out any method of an index but btree, so that is the name of minidb's only one.
CREATE VIEW pg_catalog.pg_am AS
SELECT oid::oid, amname, amtype FROM (VALUES (2, 'columnar', 't'), (403, 'btree', 'i')) AS a (oid, amname, amtype);

CREATE VIEW pg_catalog.pg_user AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper FROM pg_catalog.pg_roles;

CREATE VIEW pg_catalog.pg_class AS
SELECT r.oid, r.name AS relname, n.oid AS relnamespace, 0::oid AS reltype, 0::oid AS reloftype, n.nspowner AS relowner,
  CASE r.kind WHEN 'r' THEN 2 WHEN 'i' THEN 403 ELSE 0 END::oid AS relam, CASE r.kind WHEN 'r' THEN r.oid ELSE 0 END AS relfilenode,
  0::oid AS reltablespace, ((r.bytes + 8191) / 8192)::integer AS relpages, r.row_count::real AS reltuples, 0::oid AS reltoastrelid,
  r.indexes > 0 AS relhasindex, false AS relisshared, CASE r.schema WHEN 'pg_temp' THEN 't' ELSE 'p' END AS relpersistence,
  r.kind AS relkind, r.columns::smallint AS relnatts, r.checks AS relchecks, false AS relhasrules, false AS relhastriggers,
  false AS relhassubclass, false AS relrowsecurity, false AS relforcerowsecurity, true AS relispopulated, 'd' AS relreplident,
  false AS relispartition, NULL::text[] AS relacl, NULL::text[] AS reloptions, NULL AS relpartbound
FROM (
  SELECT oid, schema, name, kind, row_count, bytes, indexes, checks, columns FROM pg_catalog.minidb_relations
  UNION ALL
  SELECT oid, schema, name, 'i', 0, 0, 0, 0, cardinality(columns) FROM pg_catalog.minidb_indexes) AS r
JOIN pg_catalog.pg_namespace n ON n.nspname = r.schema;

CREATE VIEW pg_catalog.pg_attribute AS
SELECT c.relation_oid AS attrelid, c.name AS attname, c.type_oid AS atttypid, t.size AS attlen, c.number AS attnum,
  c.type_modifier AS atttypmod, (t.element_oid <> 0)::integer::smallint AS attndims, 'p' AS attstorage, '' AS attcompression,
  c.not_null AS attnotnull, c.default_sql IS NOT NULL AS atthasdef,
  CASE WHEN s.always THEN 'a' WHEN c.serial THEN 'd' ELSE '' END AS attidentity, '' AS attgenerated, false AS attisdropped,
  true AS attislocal, 0::smallint AS attinhcount, 0::oid AS attcollation, NULL::smallint AS attstattarget,
  NULL::text[] AS attacl, NULL::text[] AS attoptions, NULL::text[] AS attfdwoptions
FROM pg_catalog.minidb_columns c
JOIN pg_catalog.minidb_types t ON t.oid = c.type_oid
LEFT JOIN pg_catalog.minidb_counters s ON s.relation_oid = c.relation_oid AND s.number = c.number
ORDER BY c.schema, c.relation, c.number;

CREATE VIEW pg_catalog.pg_attrdef AS
SELECT relation_oid AS adrelid, number AS adnum, default_sql AS adbin FROM pg_catalog.minidb_columns WHERE default_sql IS NOT NULL;

CREATE VIEW pg_catalog.pg_sequence AS
SELECT oid AS seqrelid, type_oid AS seqtypid, start AS seqstart, step AS seqincrement, "greatest" AS seqmax, "least" AS seqmin,
  1::bigint AS seqcache, false AS seqcycle
FROM pg_catalog.minidb_counters;

CREATE VIEW pg_catalog.pg_constraint AS
SELECT c.oid, c.name AS conname, n.oid AS connamespace, c.kind AS contype, false AS condeferrable, false AS condeferred,
  true AS conenforced, true AS convalidated, c.relation_oid AS conrelid, 0::oid AS contypid,
  CASE c.kind WHEN 'c' THEN 0 ELSE c.oid END AS conindid, 0::oid AS conparentid, 0::oid AS confrelid,
  ' ' AS confupdtype, ' ' AS confdeltype, ' ' AS confmatchtype, true AS conislocal, 0::smallint AS coninhcount, false AS connoinherit,
  false AS conperiod, c.columns AS conkey, NULL::smallint[] AS confkey
FROM pg_catalog.minidb_constraints c JOIN pg_catalog.pg_namespace n ON n.nspname = c.schema;

CREATE VIEW pg_catalog.pg_index AS
SELECT oid AS indexrelid, relation_oid AS indrelid, cardinality(columns)::smallint AS indnatts,
  cardinality(columns)::smallint AS indnkeyatts, is_unique AS indisunique, false AS indnullsnotdistinct, is_primary AS indisprimary,
  false AS indisexclusion, true AS indimmediate, false AS indisclustered, true AS indisvalid, true AS indisready, true AS indislive,
  false AS indisreplident, columns AS indkey, classes AS indcollation, classes AS indclass, options AS indoption,
  NULL AS indexprs, NULL AS indpred
FROM pg_catalog.minidb_indexes;

CREATE VIEW pg_catalog.pg_indexes AS
SELECT schema AS schemaname, relation AS tablename, name AS indexname, NULL AS tablespace, pg_get_indexdef(oid) AS indexdef
FROM pg_catalog.minidb_indexes;

CREATE VIEW pg_catalog.pg_type AS
SELECT oid, name AS typname, 11::oid AS typnamespace, 10::oid AS typowner, size AS typlen, 'b' AS typtype, category AS typcategory,
  true AS typisdefined, ',' AS typdelim, 0::oid AS typrelid, element_oid AS typelem, array_oid AS typarray,
  input AS typinput, output AS typoutput, receive AS typreceive, send AS typsend, false AS typnotnull, 0::oid AS typbasetype,
  -1 AS typtypmod, 0 AS typndims, 0::oid AS typcollation, NULL AS typdefault, NULL::text[] AS typacl
FROM pg_catalog.minidb_types;

CREATE VIEW pg_catalog.pg_language AS
SELECT oid::oid, lanname FROM (VALUES (12, 'internal'), (14, 'sql')) AS l (oid, lanname);

CREATE VIEW pg_catalog.pg_proc AS
SELECT oid, name AS proname, CASE WHEN definition IS NULL THEN 11 ELSE 2200 END::oid AS pronamespace, 10::oid AS proowner,
  CASE WHEN definition IS NULL THEN 12 ELSE 14 END::oid AS prolang, kind AS prokind, false AS prosecdef, false AS proleakproof,
  returns_set AS proretset, NULL AS provolatile, 's' AS proparallel, cardinality(string_to_array(arguments, ', '))::smallint AS pronargs,
  result_oid AS prorettype, coalesce(definition, name) AS prosrc, NULL::text[] AS proacl
FROM pg_catalog.minidb_procedures;

CREATE VIEW pg_catalog.pg_description AS
SELECT oid AS objoid, catalog_oid AS classoid, number AS objsubid, comment AS description FROM pg_catalog.minidb_comments
UNION ALL
SELECT oid, 1255, 0, comment FROM pg_catalog.minidb_procedures WHERE comment IS NOT NULL;

CREATE VIEW pg_catalog.pg_tables AS
SELECT schema AS schemaname, name AS tablename, current_user AS tableowner, NULL AS tablespace, indexes > 0 AS hasindexes,
  false AS hasrules, false AS hastriggers, false AS rowsecurity
FROM pg_catalog.minidb_relations WHERE kind = 'r';

CREATE VIEW pg_catalog.pg_views AS
SELECT schema AS schemaname, name AS viewname, current_user AS viewowner, definition FROM pg_catalog.minidb_relations WHERE kind = 'v';

CREATE VIEW pg_catalog.pg_matviews AS
SELECT schema AS schemaname, name AS matviewname, current_user AS matviewowner, NULL::text AS tablespace, false AS hasindexes,
  true AS ispopulated, definition
FROM pg_catalog.minidb_relations WHERE kind = 'm';

CREATE VIEW pg_catalog.pg_stat_activity AS
SELECT 5::oid AS datid, current_database() AS datname, pid, NULL::integer AS leader_pid, 10::oid AS usesysid, usename, application_name,
  client_addr, NULL AS client_hostname, client_port, backend_start, xact_start, query_start, state_change,
  NULL AS wait_event_type, NULL AS wait_event, state, query, 'client backend' AS backend_type
FROM pg_catalog.minidb_sessions;

-- minidb has none of these things, but tools look for them.

CREATE VIEW pg_catalog.pg_collation AS
SELECT 0::oid AS oid, '' AS collname, 0::oid AS collnamespace LIMIT 0;

CREATE VIEW pg_catalog.pg_depend AS
SELECT 0::oid AS classid, 0::oid AS objid, 0 AS objsubid, 0::oid AS refclassid, 0::oid AS refobjid, 0 AS refobjsubid, '' AS deptype LIMIT 0;

CREATE VIEW pg_catalog.pg_enum AS
SELECT 0::oid AS oid, 0::oid AS enumtypid, 0::real AS enumsortorder, '' AS enumlabel LIMIT 0;

CREATE VIEW pg_catalog.pg_extension AS
SELECT 0::oid AS oid, '' AS extname, 0::oid AS extowner, 0::oid AS extnamespace, false AS extrelocatable, '' AS extversion LIMIT 0;

CREATE VIEW pg_catalog.pg_opclass AS
SELECT 0::oid AS oid, 0::oid AS opcmethod, '' AS opcname, 0::oid AS opcnamespace, false AS opcdefault LIMIT 0;

CREATE VIEW pg_catalog.pg_range AS
SELECT 0::oid AS rngtypid, 0::oid AS rngsubtype, 0::oid AS rngmultitypid LIMIT 0;

CREATE VIEW pg_catalog.pg_trigger AS
SELECT 0::oid AS oid, 0::oid AS tgrelid, '' AS tgname, '' AS tgenabled, false AS tgisinternal LIMIT 0;

CREATE VIEW pg_catalog.pg_inherits AS
SELECT 0::oid AS inhrelid, 0::oid AS inhparent, 0 AS inhseqno, false AS inhdetachpending LIMIT 0;

CREATE VIEW pg_catalog.pg_policy AS
SELECT '' AS polname, 0::oid AS polrelid, '' AS polcmd, false AS polpermissive, NULL::oid[] AS polroles,
  '' AS polqual, '' AS polwithcheck LIMIT 0;

CREATE VIEW pg_catalog.pg_publication AS
SELECT 0::oid AS oid, '' AS pubname, false AS puballtables LIMIT 0;

CREATE VIEW pg_catalog.pg_publication_namespace AS
SELECT 0::oid AS pnpubid, 0::oid AS pnnspid LIMIT 0;

CREATE VIEW pg_catalog.pg_publication_rel AS
SELECT 0::oid AS prpubid, 0::oid AS prrelid, '' AS prqual, NULL::smallint[] AS prattrs LIMIT 0;

CREATE VIEW pg_catalog.pg_statistic_ext AS
SELECT 0::oid AS oid, 0::oid AS stxrelid, '' AS stxname, 0::oid AS stxnamespace, 0 AS stxstattarget, NULL::text[] AS stxkind LIMIT 0;
