-- The standard's views of the user's tables, with their commonly used columns.

CREATE VIEW information_schema.schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, current_user AS schema_owner FROM pg_catalog.pg_namespace;

CREATE VIEW information_schema.tables AS
SELECT current_database() AS table_catalog, schema AS table_schema, name AS table_name,
  CASE WHEN kind <> 'r' THEN 'VIEW' WHEN schema = 'pg_temp' THEN 'LOCAL TEMPORARY' ELSE 'BASE TABLE' END AS table_type,
  CASE kind WHEN 'r' THEN 'YES' ELSE 'NO' END AS is_insertable_into
FROM pg_catalog.minidb_relations;

CREATE VIEW information_schema.views AS
SELECT current_database() AS table_catalog, schema AS table_schema, name AS table_name, definition AS view_definition
FROM pg_catalog.minidb_relations WHERE kind <> 'r';

CREATE VIEW information_schema.columns AS
SELECT current_database() AS table_catalog, c.schema AS table_schema, c.relation AS table_name, c.name AS column_name,
  c.number::integer AS ordinal_position, c.default_sql AS column_default,
  CASE WHEN c.not_null THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE WHEN t.element_oid <> 0 THEN 'ARRAY' ELSE format_type(t.oid, NULL) END AS data_type,
  CASE WHEN t.name IN ('varchar', 'bpchar') THEN c.length END AS character_maximum_length,
  CASE t.name WHEN 'int2' THEN 16 WHEN 'int4' THEN 32 WHEN 'int8' THEN 64 WHEN 'float4' THEN 24 WHEN 'float8' THEN 53
    WHEN 'numeric' THEN c.digits END AS numeric_precision,
  CASE WHEN t.name = 'numeric' THEN 10 WHEN t.name ~ '^(int|float)\d' THEN 2 END AS numeric_precision_radix,
  CASE WHEN t.name = 'numeric' THEN c.decimals WHEN t.name ~ '^int\d' THEN 0 END AS numeric_scale,
  CASE WHEN t.name = 'date' THEN 0 WHEN t.name !~ '^(time|interval)' THEN NULL
    WHEN c.type_modifier < 0 THEN 6 ELSE c.type_modifier % 65536 END AS datetime_precision,
  t.name AS udt_name, CASE WHEN c.serial THEN 'YES' ELSE 'NO' END AS is_identity,
  CASE WHEN s.always THEN 'ALWAYS' WHEN c.serial THEN 'BY DEFAULT' END AS identity_generation,
  s.start::text AS identity_start, s.step::text AS identity_increment, current_database() AS udt_catalog, 'pg_catalog' AS udt_schema,
  NULL AS collation_name, NULL AS domain_name, 'NEVER' AS is_generated, NULL AS generation_expression
FROM pg_catalog.minidb_columns c
JOIN pg_catalog.minidb_types t ON t.oid = c.type_oid
LEFT JOIN pg_catalog.minidb_counters s ON s.relation_oid = c.relation_oid AND s.number = c.number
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

CREATE VIEW information_schema.constraint_column_usage AS
SELECT current_database() AS table_catalog, k.schema AS table_schema, k.relation AS table_name, c.name AS column_name,
  current_database() AS constraint_catalog, k.schema AS constraint_schema, k.name AS constraint_name
FROM pg_catalog.minidb_constraints k
JOIN pg_catalog.minidb_columns c ON c.relation_oid = k.relation_oid AND c.number = ANY (k.columns);

CREATE VIEW information_schema.check_constraints AS
SELECT current_database() AS constraint_catalog, schema AS constraint_schema, name AS constraint_name,
  substr(pg_get_constraintdef(oid), length('CHECK ') + 1) AS check_clause
FROM pg_catalog.minidb_constraints WHERE kind = 'c';

-- There are no foreign keys.
CREATE VIEW information_schema.referential_constraints AS
SELECT '' AS constraint_catalog, '' AS constraint_schema, '' AS constraint_name, '' AS unique_constraint_catalog,
  '' AS unique_constraint_schema, '' AS unique_constraint_name, '' AS match_option, '' AS update_rule, '' AS delete_rule LIMIT 0;
