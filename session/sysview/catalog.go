package sysview

import (
	"cmp"
	"math"
	"slices"

	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/settings"
)

func oids(names ...string) fields { return columns(types.Int8, names...) }

// catalogRelations hold the facts. The views of the two SQL files give them PostgreSQL's shape.
var catalogRelations = []*definition{
	{"minidb_relations", slices.Concat(
		oids("oid"), columns(types.Text, "schema", "name", "kind", "definition"),
		columns(types.Int8, "row_count"), columns(types.Int4, "keys", "checks", "indexes", "columns"), columns(types.Int8, "bytes"),
	), perRelation(relationRow)},
	{"minidb_columns", slices.Concat(
		oids("relation_oid"), columns(types.Text, "schema", "relation", "name"), columns(types.Int2, "number"),
		oids("type_oid"), columns(types.Int4, "type_modifier", "length", "digits", "decimals"),
		columns(types.Bool, "not_null", "serial"), columns(types.Text, "default_sql"),
	), perRelation(columnRows)},
	{"minidb_constraints", slices.Concat(
		oids("oid", "relation_oid"), columns(types.Text, "schema", "relation", "name", "kind"), columns(types.Int2.ArrayOf(), "columns"),
	), perRelation(constraintRows)},
	{"minidb_indexes", slices.Concat(
		oids("oid", "relation_oid"), columns(types.Text, "schema", "relation", "name"), columns(types.Bool, "is_unique", "is_primary"),
		columns(types.Int2Vector, "columns", "options"), columns(types.OIDVector, "classes"),
	), perRelation(indexRows)},
	{"minidb_counters", slices.Concat(
		oids("oid", "relation_oid", "type_oid"), columns(types.Int2, "number"), columns(types.Bool, "always"),
		columns(types.Int8, "start", "step", "least", "greatest"),
	), perRelation(counterRows)},
	{"minidb_comments", slices.Concat(
		oids("oid", "catalog_oid"), columns(types.Int4, "number"), columns(types.Text, "comment"),
	), perRelation(commentRows)},
	{"minidb_types", slices.Concat(
		oids("oid", "element_oid", "array_oid"), columns(types.Text, "name"), columns(types.Int2, "size"), columns(types.Text, "category"),
		columns(types.RegProc, "input", "output", "receive", "send"),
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
	switch {
	case r.Live != nil:
		kind = "m" // the nearest that PostgreSQL has: a materialized view
	case r.View:
		kind = "v"
	}
	for _, constraint := range r.Constraints {
		if constraint.kind == checkKind {
			checks++
		}
	}
	emit(number(r.oid), text(r.Schema), text(r.Name), text(kind), when(r.View, text(r.Definition)),
		number(r.Rows), number(len(r.Constraints)-checks), number(checks), number(len(r.Indexes)), number(len(r.Columns)), number(r.size()))
}

func columnRows(r RelationInfo, emit emitter) {
	for i, column := range r.Columns {
		t, serial := column.Type, column.counter != nil
		emit(number(r.oid), text(r.Schema), text(r.Name), text(column.Name), number(i+1),
			number(pgwire.Describe(t).OID), number(pgwire.Modifier(t)), when(t.HasLength(), number(t.Length)),
			when(t.Precision > 0, number(t.Precision)), when(t.Precision > 0, number(t.Scale)),
			boolean(column.NotNull), boolean(serial), when(column.Default != "" && !serial, text(column.Default)))
	}
}

// columnNumbers counts places from one.
func columnNumbers(places []int) (numbers vector.Value) {
	for _, place := range places {
		numbers.Elems = append(numbers.Elems, number(place+1))
	}
	return numbers
}

func constraintRows(r RelationInfo, emit emitter) {
	for _, c := range r.Constraints {
		emit(number(c.oid), number(r.oid), text(r.Schema), text(r.Name), text(c.Name), text(c.kind), columnNumbers(c.columns))
	}
}

func indexRows(r RelationInfo, emit emitter) {
	for _, index := range r.Indexes {
		// No column of an index has an order or an operator class of its own.
		zeros := vector.Value{Elems: slices.Repeat([]vector.Value{number(0)}, len(index.places))}
		emit(number(index.oid), number(r.oid), text(r.Schema), text(r.Name), text(index.Name), boolean(index.Unique), boolean(index.primary),
			columnNumbers(index.places), zeros, zeros)
	}
}

func counterRows(r RelationInfo, emit emitter) {
	for i, column := range r.Columns {
		c := column.counter
		if c == nil {
			continue
		}
		info := pgwire.Describe(column.Type)
		greatest := int64(math.MaxInt64 >> (64 - 8*info.Size))
		least := min(c.start, 1)
		if c.step < 0 {
			least, greatest = -greatest-1, max(c.start, -1)
		}
		emit(number(c.oid), number(r.oid), number(info.OID), number(i+1), boolean(c.always),
			number(c.start), number(c.step), number(least), number(greatest))
	}
}

func commentRows(r RelationInfo, emit emitter) {
	add := func(oid int64, catalog, column int, comment string) {
		if comment != "" {
			emit(number(oid), number(catalog), number(column), text(comment))
		}
	}
	add(r.oid, classOID, 0, r.Comment)
	for i, column := range r.Columns {
		add(r.oid, classOID, i+1, column.Comment)
	}
	for _, constraint := range r.Constraints {
		add(constraint.oid, constraintOID, 0, constraint.comment)
	}
	for _, index := range r.Indexes {
		if !index.OfKey {
			add(index.oid, classOID, 0, index.comment)
		}
	}
}

// typeCategories are the values of pg_type.typcategory. An array is of category A, and any other type of U.
var typeCategories = map[string]string{
	"bool": "B", "int2": "N", "int4": "N", "int8": "N", "float4": "N", "float8": "N", "numeric": "N", "oid": "N",
	"text": "S", "varchar": "S", "bpchar": "S", "name": "S", "date": "D", "time": "D", "timestamp": "D", "timestamptz": "D",
	"interval": "T", "inet": "I", "cidr": "I",
}

// underscored are the types whose functions PostgreSQL names like date_recv, and not like int4recv. Drivers know types by these.
var underscored = []string{
	"array", "numeric", "date", "time", "timestamp", "timestamptz", "interval", "json", "jsonb", "uuid", "inet", "cidr",
}

func typeRows(_ *Source, emit emitter) error {
	for _, info := range pgwire.Types() {
		stem, category := info.Name, cmp.Or(typeCategories[info.Name], "U")
		if info.ElementOID != 0 {
			stem, category = "array", "A"
		}
		if slices.Contains(underscored, stem) {
			stem += "_"
		}
		emit(number(info.OID), number(info.ElementOID), number(info.ArrayOID), text(info.Name), number(info.Size), text(category),
			text(stem+"in"), text(stem+"out"), text(stem+"recv"), text(stem+"send"))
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
