-- PostgreSQL's catalogs, as views of the relations in catalog.go. They have the columns that drivers and psql read.
-- The fixed OIDs are those that PostgreSQL gives to the same things.

CREATE VIEW pg_catalog.pg_namespace AS
SELECT oid::oid, nspname, 10::oid AS nspowner, NULL::text[] AS nspacl
FROM (VALUES (13000, 'information_schema'), (11, 'pg_catalog'), (13001, 'pg_temp'), (2200, 'public')) AS n (oid, nspname);

CREATE VIEW pg_catalog.pg_database AS
SELECT 5::oid AS oid, current_database() AS datname, 10::oid AS datdba, 6 AS encoding, false AS datistemplate,
  true AS datallowconn, 'b' AS datlocprovider, 'C' AS datcollate, 'C' AS datctype, 'C' AS datlocale,
  NULL AS daticulocale, NULL AS daticurules, NULL::text[] AS datacl;

CREATE VIEW pg_catalog.pg_roles AS
SELECT 10::oid AS oid, current_user AS rolname, false AS rolsuper, true AS rolinherit, false AS rolcreaterole,
  false AS rolcreatedb, true AS rolcanlogin, false AS rolreplication, false AS rolbypassrls, -1 AS rolconnlimit,
  NULL::timestamptz AS rolvaliduntil;

CREATE VIEW pg_catalog.pg_am AS
SELECT 2::oid AS oid, 'columnar' AS amname, 't' AS amtype;

CREATE VIEW pg_catalog.pg_class AS
SELECT r.oid, r.name AS relname, n.oid AS relnamespace, 0::oid AS reloftype, n.nspowner AS relowner,
  CASE r.kind WHEN 'r' THEN 2 ELSE 0 END::oid AS relam, CASE r.kind WHEN 'r' THEN r.oid ELSE 0 END AS relfilenode,
  0::oid AS reltablespace, r.row_count::real AS reltuples, 0::oid AS reltoastrelid, r.keys > 0 AS relhasindex,
  CASE r.schema WHEN 'pg_temp' THEN 't' ELSE 'p' END AS relpersistence, r.kind AS relkind, r.checks AS relchecks,
  false AS relhasrules, false AS relhastriggers, false AS relrowsecurity, false AS relforcerowsecurity,
  'd' AS relreplident, false AS relispartition, NULL::text[] AS relacl, NULL::text[] AS reloptions, NULL AS relpartbound
FROM (
  SELECT oid, schema, name, kind, row_count, keys, checks FROM pg_catalog.minidb_relations
  UNION ALL
  SELECT oid, schema, name, 'i', 0, 0, 0 FROM pg_catalog.minidb_constraints WHERE kind <> 'c') AS r
JOIN pg_catalog.pg_namespace n ON n.nspname = r.schema;

CREATE VIEW pg_catalog.pg_attribute AS
SELECT relation_oid AS attrelid, name AS attname, type_oid AS atttypid, number AS attnum, type_modifier AS atttypmod,
  'p' AS attstorage, '' AS attcompression, not_null AS attnotnull, default_sql IS NOT NULL AS atthasdef,
  CASE WHEN serial THEN 'd' ELSE '' END AS attidentity, '' AS attgenerated, false AS attisdropped,
  0::oid AS attcollation, NULL::smallint AS attstattarget
FROM pg_catalog.minidb_columns;

CREATE VIEW pg_catalog.pg_attrdef AS
SELECT relation_oid AS adrelid, number AS adnum, default_sql AS adbin FROM pg_catalog.minidb_columns WHERE default_sql IS NOT NULL;

CREATE VIEW pg_catalog.pg_constraint AS
SELECT c.oid, c.name AS conname, n.oid AS connamespace, c.kind AS contype, false AS condeferrable, false AS condeferred,
  true AS convalidated, c.relation_oid AS conrelid, CASE c.kind WHEN 'c' THEN 0 ELSE c.oid END AS conindid,
  0::oid AS conparentid, 0::oid AS confrelid, true AS conislocal, 0::smallint AS coninhcount, false AS connoinherit,
  false AS conperiod, c.columns AS conkey
FROM pg_catalog.minidb_constraints c JOIN pg_catalog.pg_namespace n ON n.nspname = c.schema;

CREATE VIEW pg_catalog.pg_index AS
SELECT oid AS indexrelid, relation_oid AS indrelid, true AS indisunique, kind = 'p' AS indisprimary,
  false AS indisclustered, true AS indisvalid, false AS indisreplident, columns AS indkey
FROM pg_catalog.minidb_constraints WHERE kind <> 'c';

CREATE VIEW pg_catalog.pg_type AS
SELECT oid, name AS typname, 11::oid AS typnamespace, size AS typlen, 'b' AS typtype, ',' AS typdelim, 0::oid AS typrelid,
  element_oid AS typelem, array_oid AS typarray, false AS typnotnull, 0::oid AS typbasetype, -1 AS typtypmod,
  0::oid AS typcollation
FROM pg_catalog.minidb_types;

CREATE VIEW pg_catalog.pg_tables AS
SELECT schema AS schemaname, name AS tablename, current_user AS tableowner FROM pg_catalog.minidb_relations WHERE kind = 'r';

CREATE VIEW pg_catalog.pg_views AS
SELECT schema AS schemaname, name AS viewname, current_user AS viewowner, definition FROM pg_catalog.minidb_relations WHERE kind = 'v';

CREATE VIEW pg_catalog.pg_stat_activity AS
SELECT 5::oid AS datid, current_database() AS datname, pid, NULL::integer AS leader_pid, 10::oid AS usesysid, usename, application_name,
  client_addr, NULL AS client_hostname, client_port, backend_start, xact_start, query_start, state_change,
  NULL AS wait_event_type, NULL AS wait_event, state, query, 'client backend' AS backend_type
FROM pg_catalog.minidb_sessions;

-- minidb has none of these things, but psql looks for them when it describes a table.

CREATE VIEW pg_catalog.pg_collation AS
SELECT 0::oid AS oid, '' AS collname LIMIT 0;

CREATE VIEW pg_catalog.pg_description AS
SELECT 0::oid AS objoid, 0::oid AS classoid, 0 AS objsubid, '' AS description LIMIT 0;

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

CREATE VIEW information_schema.schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, current_user AS schema_owner FROM pg_catalog.pg_namespace;

CREATE VIEW information_schema.tables AS
SELECT current_database() AS table_catalog, schema AS table_schema, name AS table_name,
  CASE WHEN kind = 'v' THEN 'VIEW' WHEN schema = 'pg_temp' THEN 'LOCAL TEMPORARY' ELSE 'BASE TABLE' END AS table_type,
  CASE kind WHEN 'v' THEN 'NO' ELSE 'YES' END AS is_insertable_into
FROM pg_catalog.minidb_relations;

CREATE VIEW information_schema.views AS
SELECT current_database() AS table_catalog, schemaname AS table_schema, viewname AS table_name, definition AS view_definition
FROM pg_catalog.pg_views;

CREATE VIEW information_schema.columns AS
SELECT current_database() AS table_catalog, c.schema AS table_schema, c.relation AS table_name, c.name AS column_name,
  c.number::integer AS ordinal_position, c.default_sql AS column_default,
  CASE WHEN c.not_null THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE WHEN t.element_oid <> 0 THEN 'ARRAY' ELSE format_type(t.oid, NULL) END AS data_type,
  CASE t.name WHEN 'varchar' THEN c.length END AS character_maximum_length,
  CASE t.name WHEN 'int2' THEN 16 WHEN 'int4' THEN 32 WHEN 'int8' THEN 64 WHEN 'float4' THEN 24 WHEN 'float8' THEN 53
    WHEN 'numeric' THEN c.digits END AS numeric_precision,
  CASE WHEN t.name = 'numeric' THEN 10 WHEN t.name ~ '^(int|float)\d' THEN 2 END AS numeric_precision_radix,
  CASE WHEN t.name = 'numeric' THEN c.decimals WHEN t.name ~ '^int\d' THEN 0 END AS numeric_scale,
  CASE WHEN t.name = 'date' THEN 0 WHEN t.name ~ '^(time|interval)' THEN 6 END AS datetime_precision,
  t.name AS udt_name, CASE WHEN c.serial THEN 'YES' ELSE 'NO' END AS is_identity
FROM pg_catalog.minidb_columns c JOIN pg_catalog.minidb_types t ON t.oid = c.type_oid
ORDER BY c.schema, c.relation, c.number;

CREATE VIEW information_schema.table_constraints AS
SELECT current_database() AS constraint_catalog, schema AS constraint_schema, name AS constraint_name,
  current_database() AS table_catalog, schema AS table_schema, relation AS table_name,
  CASE kind WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' ELSE 'CHECK' END AS constraint_type
FROM pg_catalog.minidb_constraints;

CREATE VIEW information_schema.key_column_usage AS
SELECT current_database() AS constraint_catalog, k.schema AS constraint_schema, k.name AS constraint_name,
  current_database() AS table_catalog, k.schema AS table_schema, k.relation AS table_name,
  c.name AS column_name, array_position(k.columns, c.number) AS ordinal_position
FROM pg_catalog.minidb_constraints k
JOIN pg_catalog.minidb_columns c ON c.relation_oid = k.relation_oid AND c.number = ANY (k.columns)
WHERE k.kind <> 'c';
