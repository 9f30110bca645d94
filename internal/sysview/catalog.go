package sysview

import (
	"slices"

	"github.com/minidb/minidb/internal/pgwire"
	"github.com/minidb/minidb/internal/settings"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// The OIDs that PostgreSQL gives to the same things.
const (
	heapOID     = 2
	databaseOID = 5
	utf8Code    = 6
	ownerOID    = 10
	catalogOID  = 11
)

type schema struct {
	name string
	oid  int
}

var schemas = []schema{{informationSchema, 13000}, {catalogSchema, catalogOID}, {TempSchema, 13001}, {PublicSchema, 2200}}

func oids(names ...string) fields { return columns(types.Int8, names...) }

var catalogViews = []*definition{
	{catalogSchema, "pg_am", slices.Concat(oids("oid"), columns(types.Text, "amname", "amtype")),
		func(*Source) ([]row, error) { return []row{{number(heapOID), text("columnar"), text("t")}}, nil }},
	{catalogSchema, "pg_attribute", slices.Concat(
		oids("attrelid"), columns(types.Text, "attname"), oids("atttypid"), columns(types.Int2, "attlen", "attnum"),
		columns(types.Int4, "atttypmod"), columns(types.Bool, "attnotnull", "atthasdef", "attisdropped"),
	), perRelation(attributeRows)},
	{catalogSchema, "pg_class", slices.Concat(
		oids("oid"), columns(types.Text, "relname"), oids("relnamespace", "relowner", "relam", "relfilenode"),
		columns(types.Float8, "reltuples"), columns(types.Text, "relpersistence", "relkind"), columns(types.Int2, "relnatts"),
		columns(types.Bool, "relispartition"),
	), perRelation(classRow)},
	{catalogSchema, "pg_database", slices.Concat(
		oids("oid"), columns(types.Text, "datname"), oids("datdba"), columns(types.Int4, "encoding"),
		columns(types.Bool, "datistemplate", "datallowconn"),
		columns(types.Text, "datlocprovider", "datcollate", "datctype", "datlocale", "daticulocale", "daticurules"),
		columns(types.Text.ArrayOf(), "datacl"),
	), func(*Source) ([]row, error) {
		return []row{{
			number(databaseOID), text(DatabaseName), number(ownerOID), number(utf8Code), boolean(false), boolean(true),
			text("b"), text("C"), text("C"), text("C"), null, null, null,
		}}, nil
	}},
	{catalogSchema, "pg_namespace", slices.Concat(oids("oid"), columns(types.Text, "nspname"), oids("nspowner")), namespaceRows},
	{catalogSchema, "pg_prepared_statements", slices.Concat(
		columns(types.Text, "name", "statement"), columns(types.Text.ArrayOf(), "parameter_types"), columns(types.Bool, "from_sql"),
	), preparedRows},
	{catalogSchema, "pg_settings", slices.Concat(
		columns(types.Text, "name", "setting", "unit", "short_desc", "context", "vartype"),
		columns(types.Text.ArrayOf(), "enumvals"), columns(types.Text, "reset_val"),
	), settingRows},
	{catalogSchema, "pg_tables", columns(types.Text, "schemaname", "tablename", "tableowner"),
		perRelation(func(r RelationInfo, s *Source) []row {
			return only(!r.View, row{text(r.Schema), text(r.Name), text(s.User)})
		})},
	{catalogSchema, "pg_type", slices.Concat(
		oids("oid"), columns(types.Text, "typname"), oids("typnamespace"), columns(types.Int2, "typlen"),
		columns(types.Text, "typtype", "typdelim"), oids("typrelid", "typelem", "typarray", "typbasetype"),
		columns(types.Int4, "typtypmod"), columns(types.Bool, "typnotnull"),
	), typeRows},
	{catalogSchema, "pg_views", columns(types.Text, "schemaname", "viewname", "viewowner", "definition"),
		perRelation(func(r RelationInfo, s *Source) []row {
			return only(r.View, row{text(r.Schema), text(r.Name), text(s.User), text(r.Definition)})
		})},
}

func attributeRows(r RelationInfo, _ *Source) []row {
	var rows []row
	for i, column := range r.Columns {
		info := pgwire.Describe(column.Type)
		rows = append(rows, row{
			number(r.oid), text(column.Name), number(info.OID), number(info.Size), number(i + 1),
			number(pgwire.Modifier(column.Type)), boolean(column.NotNull), boolean(column.Default != ""), boolean(false),
		})
	}
	return rows
}

func classRow(r RelationInfo, _ *Source) []row {
	kind, method, file, persistence := "r", heapOID, r.oid, "p"
	if r.View {
		kind, method, file = "v", 0, 0
	}
	if r.Schema == TempSchema {
		persistence = "t"
	}
	namespace := schemas[slices.IndexFunc(schemas, func(s schema) bool { return s.name == r.Schema })]
	return []row{{
		number(r.oid), text(r.Name), number(namespace.oid), number(ownerOID), number(method), number(file),
		vector.FloatValue(float64(r.Rows)), text(persistence), text(kind), number(len(r.Columns)), boolean(false),
	}}
}

func namespaceRows(*Source) ([]row, error) {
	var rows []row
	for _, schema := range schemas {
		rows = append(rows, row{number(schema.oid), text(schema.name), number(ownerOID)})
	}
	return rows, nil
}

func preparedRows(s *Source) ([]row, error) {
	var rows []row
	for _, prepared := range s.Prepared() {
		var params []string
		for _, t := range prepared.Params {
			params = append(params, t.String())
		}
		rows = append(rows, row{text(prepared.Name), text(prepared.SQL), texts(params), boolean(prepared.FromSQL)})
	}
	return rows, nil
}

func settingRows(s *Source) ([]row, error) {
	var rows []row
	for _, setting := range settings.All() {
		rows = append(rows, row{
			text(setting.Name), text(setting.Show(s.Settings, s.Pool)), null, text(setting.Description), text(setting.Scope.String()),
			text(setting.Type), when(setting.Choices != nil, texts(setting.Choices)), text(setting.Show(s.Initial, s.Pool)),
		})
	}
	return rows, nil
}

func typeRows(*Source) ([]row, error) {
	var rows []row
	for _, info := range pgwire.Types() {
		rows = append(rows, row{
			number(info.OID), text(info.Name), number(catalogOID), number(info.Size), text("b"), text(","),
			number(0), number(info.ElementOID), number(info.ArrayOID), number(0), number(-1), boolean(false),
		})
	}
	return rows, nil
}
