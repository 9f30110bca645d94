package sysview

import (
	"slices"

	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/settings"
)

func oids(names ...string) fields { return columns(types.Int8, names...) }

// catalogRelations hold the facts. The views of views.sql give them PostgreSQL's shape.
var catalogRelations = []*definition{
	{"minidb_relations", slices.Concat(
		oids("oid"), columns(types.Text, "schema", "name", "kind", "definition"),
		columns(types.Int8, "row_count"), columns(types.Int4, "keys", "checks"),
	), perRelation(relationRow)},
	{"minidb_columns", slices.Concat(
		oids("relation_oid"), columns(types.Text, "schema", "relation", "name"), columns(types.Int2, "number"),
		oids("type_oid"), columns(types.Int4, "type_modifier", "length", "digits", "decimals"),
		columns(types.Bool, "not_null", "serial"), columns(types.Text, "default_sql"),
	), perRelation(columnRows)},
	{"minidb_constraints", slices.Concat(
		oids("oid", "relation_oid"), columns(types.Text, "schema", "relation", "name", "kind"), columns(types.Int2.ArrayOf(), "columns"),
	), perRelation(constraintRows)},
	{"minidb_types", slices.Concat(
		oids("oid", "element_oid", "array_oid"), columns(types.Text, "name"), columns(types.Int2, "size"),
	), typeRows},
	{"minidb_functions", columns(types.Text, "name", "arguments", "result", "definition"), functionRows},
	{"pg_prepared_statements", slices.Concat(
		columns(types.Text, "name", "statement"), columns(types.Text.ArrayOf(), "parameter_types"), columns(types.Bool, "from_sql"),
	), preparedRows},
	{"pg_settings", slices.Concat(
		columns(types.Text, "name", "setting", "unit", "short_desc", "context", "vartype"),
		columns(types.Text.ArrayOf(), "enumvals"), columns(types.Text, "reset_val"),
	), settingRows},
}

// perRelation makes a view from the rows that each stored table or view contributes.
func perRelation(rowsOf func(RelationInfo, emitter)) func(*Source, emitter) error {
	return func(s *Source, emit emitter) error {
		relations, err := s.relations()
		for _, relation := range relations {
			rowsOf(relation, emit)
		}
		return err
	}
}

func relationRow(r RelationInfo, emit emitter) {
	kind, checks := "r", 0
	if r.View {
		kind = "v"
	}
	for _, constraint := range r.Constraints {
		if constraint.kind == checkKind {
			checks++
		}
	}
	emit(number(r.oid), text(r.Schema), text(r.Name), text(kind), when(r.View, text(r.Definition)),
		number(r.Rows), number(len(r.Constraints)-checks), number(checks))
}

func columnRows(r RelationInfo, emit emitter) {
	for i, column := range r.Columns {
		t := column.Type
		emit(number(r.oid), text(r.Schema), text(r.Name), text(column.Name), number(i+1),
			number(pgwire.Describe(t).OID), number(pgwire.Modifier(t)), when(t.Length > 0, number(t.Length)),
			when(t.Precision > 0, number(t.Precision)), when(t.Precision > 0, number(t.Scale)),
			boolean(column.NotNull), boolean(column.serial), when(column.Default != "" && !column.serial, text(column.Default)))
	}
}

func constraintRows(r RelationInfo, emit emitter) {
	for _, constraint := range r.Constraints {
		var numbers vector.Value
		for _, place := range constraint.columns {
			numbers.Elems = append(numbers.Elems, number(place+1))
		}
		emit(number(constraint.oid), number(r.oid), text(r.Schema), text(r.Name), text(constraint.Name), text(constraint.kind), numbers)
	}
}

func typeRows(_ *Source, emit emitter) error {
	for _, info := range pgwire.Types() {
		emit(number(info.OID), number(info.ElementOID), number(info.ArrayOID), text(info.Name), number(info.Size))
	}
	return nil
}

func preparedRows(s *Source, emit emitter) error {
	for _, prepared := range s.Prepared() {
		var params []string
		for _, t := range prepared.Params {
			params = append(params, t.String())
		}
		emit(text(prepared.Name), text(prepared.SQL), texts(params), boolean(prepared.FromSQL))
	}
	return nil
}

func settingRows(s *Source, emit emitter) error {
	for _, setting := range settings.All() {
		emit(text(setting.Name), text(setting.Show(s.Settings, s.Pool)), null, text(setting.Description), text(setting.Scope.String()),
			text(setting.Type), when(setting.Choices != nil, texts(setting.Choices)), text(setting.Show(s.Initial, s.Pool)))
	}
	return nil
}
