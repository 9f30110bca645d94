-- information_schema, pg_catalog and the buffer pool's views.
-- regress: default settings only
CREATE TABLE t (
  id serial PRIMARY KEY, name varchar(20) NOT NULL DEFAULT 'x', price numeric(8,2), ratio real, tags text[], at timestamptz,
  UNIQUE (name, price));
CREATE VIEW v AS SELECT id, price FROM t;
SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 2;
SELECT table_name, column_name, ordinal_position AS n, is_nullable, data_type, udt_name,
  character_maximum_length AS length, numeric_precision AS precision, numeric_scale AS scale
FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 3;
SELECT constraint_name, column_name, ordinal_position FROM information_schema.key_column_usage WHERE table_name = 't' ORDER BY 1, 3;
SELECT viewname, definition FROM pg_views WHERE schemaname = 'public';
SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull, y.typname
FROM pg_catalog.pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type y ON y.oid = a.atttypid
WHERE c.relname = 't' AND a.attnum > 0 ORDER BY a.attnum;
SELECT conname, contype, conkey, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 't'::regclass AND contype <> 'n' ORDER BY 1;
SELECT relname, relkind, relhasindex FROM pg_class WHERE relnamespace::regnamespace::text = 'public' ORDER BY 1;
SELECT 'public.v'::regclass::text AS name, 'int'::regtype::oid AS oid, 1007::regtype AS type, to_regtype('hstore'), to_regclass('missing');
SELECT 'missing'::regclass;
SELECT * FROM information_schema.tabels;
SELECT * FROM tables;
SELECT current_schema, current_database(), version() LIKE 'PostgreSQL 18%' AS dialect;
SELECT pg_size_pretty(n) FROM (VALUES (10239), (10240), (10485247), (10485248), (-20000), (5000000000000)) AS sizes (n);

CREATE TABLE big AS SELECT n, n * 7919 % 100003 AS m FROM generate_series(1::bigint, 100000) AS n;
SELECT buffers_evicted > 0 AS evicted, buffers_skipped FROM pg_buffercache_evict_all();
SELECT count(*) FROM pg_buffercache;
CREATE TEMP TABLE warmed AS SELECT pg_prewarm('big') AS pages;
SELECT relname, count(*) = (SELECT pages FROM warmed) AS all_cached FROM pg_buffercache GROUP BY relname;
SELECT sum(buffers - free) = (SELECT count(*) FROM pg_buffercache) AS agree, sum(misses) > 0 AS missed FROM pg_buffercache_partitions;
SELECT DISTINCT name FROM pg_shmem_allocations_numa ORDER BY name;
SELECT pg_relation_size('public.big') > 0 AS has_size, pg_numa_available() IS NOT NULL AS known;
SELECT pg_prewarm('v');
SELECT pg_prewarm('missing');
SELECT pg_prewarm('not a name');

-- Indexes, comments and identity columns, as drivers ask for them.
CREATE TABLE sales (shop text, id integer GENERATED ALWAYS AS IDENTITY (START WITH 10), total numeric, PRIMARY KEY (id, shop));
CREATE INDEX by_total ON sales (total, shop);
COMMENT ON COLUMN sales.total IS 'in euros';
SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'sales' ORDER BY 1;
SELECT indkey, indkey[0], array_upper(indkey, 1), indisunique, pg_get_indexdef(indexrelid, 2, true)
FROM pg_index WHERE indrelid = 'sales'::regclass ORDER BY indisunique;
SELECT (pair).n, (pair).x, pair
FROM (SELECT information_schema._pg_expandarray(indkey) AS pair FROM pg_index WHERE indexrelid = 'by_total'::regclass) AS k;
SELECT objsubid, description, col_description(objoid, objsubid) FROM pg_description WHERE classoid = 'pg_class'::regclass;
SELECT seqstart, seqincrement, seqmax FROM pg_sequence WHERE seqrelid = pg_get_serial_sequence('sales', 'id')::regclass;
SELECT typname, typreceive FROM pg_type WHERE typreceive != 0 AND typinput <> 'pg_catalog.array_in'::regproc AND oid IN (23, 1007, 1082) ORDER BY 1;
SELECT DISTINCT proname, prokind FROM pg_proc WHERE proname IN ('abs', 'sum', 'lag') ORDER BY 1;

-- USER is the session's, unless a column has that name.
SELECT user;
SELECT user FROM (VALUES ('ada')) AS logins ("user");
SELECT "user";
SELECT parse_ident(' Public . "My ""big"" table"'), parse_ident('é.f(x)', false);
SELECT parse_ident('a.');
SELECT parse_ident('f(x)');

-- What a dashboard asks in order to offer tables and columns.
SELECT extversion FROM pg_extension WHERE extname = 'timescaledb';
SELECT column_name, data_type FROM information_schema.columns
WHERE table_name = (parse_ident('public.sales'))[2] AND quote_ident(table_schema) IN (
  SELECT CASE WHEN trim(s[i]) = '"$user"' THEN user ELSE trim(s[i]) END
  FROM generate_series(
    array_lower(string_to_array(current_setting('search_path'), ','), 1),
    array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
  string_to_array(current_setting('search_path'), ',') s);
-- A live view holds its rows, so PostgreSQL's tools see a materialized view.
CREATE TABLE beats (ts int);
CREATE LIVE VIEW twice WITH (lateness = 0) AS SELECT * FROM beats MATCH_RECOGNIZE (ORDER BY ts MEASURES count(*) AS n PATTERN (a a) WITHIN 9);
SELECT relkind, (SELECT count(*) FROM pg_views WHERE viewname = relname) AS plain, (SELECT matviewname FROM pg_matviews),
  (SELECT table_type FROM information_schema.tables WHERE table_name = relname)
FROM pg_class WHERE relname = 'twice';
-- Tools that compare schemas read a type's precision.
CREATE TABLE precise (a numeric(3, -2), b timestamp(3), c timestamptz(0)[], d interval(1), e time);
SELECT format_type(atttypid, atttypmod), atttypmod, datetime_precision
FROM pg_attribute JOIN information_schema.columns ON table_name = 'precise' AND column_name = attname
WHERE attrelid = 'precise'::regclass ORDER BY attnum;
