package sysview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/storage"
)

// objectFunctions take the name or the OID of a table, a view, a constraint or a type.
var objectFunctions = []sessionFunction{
	{"pg_prewarm", of(types.Text), types.Int8, function.Volatile, ofTable(prewarm)},
	{"pg_prewarm", of(types.Int8), types.Int8, function.Volatile, ofTable(prewarm)},
	{"pg_relation_size", of(types.Text), types.Int8, function.Volatile, ofTable(size)},
	{"pg_relation_size", of(types.Int8), types.Int8, function.Volatile, ofTable(size)},
	{"pg_table_size", of(types.Text), types.Int8, function.Volatile, ofTable(size)},
	{"pg_table_size", of(types.Int8), types.Int8, function.Volatile, ofTable(size)},
	{"pg_total_relation_size", of(types.Text), types.Int8, function.Volatile, ofTable(size)},
	{"pg_total_relation_size", of(types.Int8), types.Int8, function.Volatile, ofTable(size)},

	{"pg_database_size", of(types.Text), types.Int8, function.Volatile, databaseSize},
	{"pg_database_size", of(types.Int8), types.Int8, function.Volatile, databaseSize},

	// The analyzer makes a cast to regclass, regtype, regproc or regnamespace a call of that name.
	{"regclass", of(types.Text), types.Int8, function.Stable, relationOID},
	{"regclass", of(types.Int8), types.Text, function.Stable, ofObject(func(o object) vector.Value { return text(sqltext.QuoteIdent(o.name)) })},
	{"to_regclass", of(types.Text), types.Int8, function.Stable, orNull(relationOID)},
	{"regtype", of(types.Text), types.Int8, function.Stable, typeOID},
	{"regtype", of(types.Int8), types.Text, function.Stable, typeName},
	{"to_regtype", of(types.Text), types.Int8, function.Stable, orNull(typeOID)},
	{"regproc", of(types.Text), types.RegProc, function.Stable, procedureName},
	{"regnamespace", of(types.Int8), types.Text, function.Stable, namespaceName},

	{"format_type", of(types.Int8, types.Int4), types.Text, function.Stable, formatType},
	{"pg_table_is_visible", of(types.Int8), types.Bool, function.Stable, ofObject(isVisible)},
	{"pg_get_viewdef", of(types.Int8), types.Text, function.Stable, ofObject(viewDefinition)},
	{"pg_get_viewdef", of(types.Int8, types.Bool), types.Text, function.Stable, ofObject(viewDefinition)},
	{"pg_get_constraintdef", of(types.Int8), types.Text, function.Stable, ofObject(constraintDefinition)},
	{"pg_get_constraintdef", of(types.Int8, types.Bool), types.Text, function.Stable, ofObject(constraintDefinition)},
	{"pg_get_indexdef", of(types.Int8), types.Text, function.Stable, indexDefinition},
	{"pg_get_indexdef", of(types.Int8, types.Int4, types.Bool), types.Text, function.Stable, indexDefinition},
	{"pg_get_serial_sequence", of(types.Text, types.Text), types.Text, function.Stable, serialSequence},
	{"pg_type_is_visible", of(types.Int8), types.Bool, function.Stable, always(boolean(true))},
	{"col_description", of(types.Int8, types.Int4), types.Text, function.Stable, columnComment},
	{"obj_description", of(types.Int8), types.Text, function.Stable, objectComment},
	{"obj_description", of(types.Int8, types.Text), types.Text, function.Stable, objectComment},
	// Expressions are stored as SQL already.
	{"pg_get_expr", of(types.Text, types.Int8), types.Text, function.Stable, firstArgument},
	{"pg_get_expr", of(types.Text, types.Int8, types.Bool), types.Text, function.Stable, firstArgument},

	// There are no roles, so only a read-only database withholds a privilege.
	{"has_database_privilege", of(types.Text, types.Text), types.Bool, function.Stable, hasPrivilege},
	{"has_schema_privilege", of(types.Text, types.Text), types.Bool, function.Stable, hasPrivilege},
	{"has_schema_privilege", of(types.Int8, types.Text), types.Bool, function.Stable, hasPrivilege},
	{"has_table_privilege", of(types.Text, types.Text), types.Bool, function.Stable, hasPrivilege},
	{"has_table_privilege", of(types.Int8, types.Text), types.Bool, function.Stable, hasPrivilege},
	{"pg_has_role", of(types.Text, types.Text), types.Bool, function.Stable, isUser},

	// There are no partitions, publications, statistics objects or comments on a database, but psql asks.
	{"shobj_description", of(types.Int8, types.Text), types.Text, function.Stable, always(null)},
	{"pg_tablespace_location", of(types.Int8), types.Text, function.Stable, always(text(""))},
	{"pg_get_statisticsobjdef_columns", of(types.Int8), types.Text, function.Stable, always(null)},
	{"pg_partition_ancestors", of(types.Int8), types.Int8, function.Stable, always(null)},
	{"pg_relation_is_publishable", of(types.Int8), types.Bool, function.Stable, always(boolean(false))},
}

func ofObject(describe func(object) vector.Value) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		found, err := s.object(args[0])
		if found.relation == nil {
			return null, err
		}
		return describe(found), nil
	}
}

// ofTable hands measure a nil table for a view or a part of a table.
func ofTable(measure func(*Source, object, *storage.Relation) (int64, error)) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		found, err := s.object(args[0])
		if found.relation == nil {
			return null, err
		}
		var table *storage.Relation
		if found.isRelation() {
			table = found.relation.table
		}
		amount, err := measure(s, found, table)
		return number(amount), err
	}
}

func prewarm(s *Source, o object, table *storage.Relation) (int64, error) {
	if table == nil {
		return 0, sqlerr.New(sqlerr.WrongObjectType, "%q is not a table", o.name)
	}
	return table.Prewarm(s.Context)
}

func size(_ *Source, _ object, table *storage.Relation) (int64, error) {
	if table == nil {
		return 0, nil
	}
	return table.Size(), nil
}

// orNull turns a name that stands for nothing into NULL.
func orNull(lookup implementation) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		oid, err := lookup(s, args)
		if err != nil && slices.Contains([]sqlerr.Code{sqlerr.UndefinedTable, sqlerr.UndefinedObject}, sqlerr.From(err).Code) {
			return null, nil
		}
		return oid, err
	}
}

var relationOID = ofObject(func(o object) vector.Value { return number(o.oid) })

func typeOID(_ *Source, args row) (vector.Value, error) {
	var t types.Type
	name, err := parser.ParseType(args[0].Text)
	if err == nil {
		t, err = analyze.Type(name)
	}
	if err != nil {
		return null, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", args[0].Text)
	}
	return number(pgwire.Describe(t).OID), nil
}

// namespaceName repeats the OIDs of pg_namespace.
func namespaceName(_ *Source, args row) (vector.Value, error) {
	name, known := map[int64]string{13000: informationSchema, 11: catalogSchema, 13001: TempSchema, 2200: PublicSchema}[args[0].Lane]
	return when(known, text(name)), nil
}

func formatType(_ *Source, args row) (vector.Value, error) {
	oid, modifier := args[0], args[1]
	if modifier.Null {
		modifier.Lane = -1
	}
	return when(!oid.Null, text(pgwire.FormatType(uint32(oid.Lane), int32(modifier.Lane)))), nil
}

func typeName(s *Source, args row) (vector.Value, error) { return formatType(s, row{args[0], null}) }

func isVisible(o object) vector.Value { return boolean(!o.relation.hidden) }

func firstArgument(_ *Source, args row) (vector.Value, error) { return args[0], nil }

func viewDefinition(o object) vector.Value {
	return when(o.isRelation(), unlessEmpty(o.relation.Definition))
}

func constraintDefinition(o object) vector.Value {
	if o.constraint == nil {
		return null
	}
	return text(o.constraint.Definition)
}

// indexDefinition gives the statement that makes an index or, given a number from one, that column of it.
func indexDefinition(s *Source, args row) (vector.Value, error) {
	o, err := s.object(args[0])
	if o.index == nil {
		return null, err
	}
	if len(args) > 1 && args[1].Lane != 0 {
		place := args[1].Lane - 1
		if place < 0 || place >= int64(len(o.index.places)) {
			return text(""), nil
		}
		return text(sqltext.QuoteIdent(o.relation.Columns[o.index.places[place]].Name)), nil
	}
	kind := "INDEX"
	if o.index.Unique {
		kind = "UNIQUE INDEX"
	}
	return text(fmt.Sprintf("CREATE %s %s ON %s.%s USING btree %s",
		kind, sqltext.QuoteIdent(o.name), o.relation.Schema, sqltext.QuoteIdent(o.relation.Name), o.index.Columns)), nil
}

func serialSequence(s *Source, args row) (vector.Value, error) {
	o, err := s.object(args[0])
	if !o.isRelation() {
		return null, err
	}
	for _, column := range o.relation.Columns {
		switch {
		case column.Name != args[1].Text:
		case column.counter == nil:
			return null, nil
		default:
			return text(o.relation.Schema + "." + sqltext.QuoteIdent(column.counter.name)), nil
		}
	}
	return null, sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", args[1].Text, o.name)
}

func columnComment(s *Source, args row) (vector.Value, error) {
	o, err := s.object(args[0])
	place := args[1].Lane - 1
	if !o.isRelation() || place < 0 || place >= int64(len(o.relation.Columns)) {
		return null, err
	}
	return unlessEmpty(o.relation.Columns[place].Comment), nil
}

// objectComment needs no catalog's name, since no two objects share an OID.
func objectComment(s *Source, args row) (vector.Value, error) {
	if p, exists := s.procedure(args[0].Lane); exists {
		return unlessEmpty(p.comment), nil
	}
	o, err := s.object(args[0])
	return unlessEmpty(o.comment), err
}

func procedureName(_ *Source, args row) (vector.Value, error) {
	return text(strings.TrimPrefix(args[0].Text, catalogSchema+".")), nil
}

func databaseSize(s *Source, _ row) (vector.Value, error) {
	relations, err := s.relations()
	var bytes int64
	for _, r := range relations {
		bytes += r.size()
	}
	return number(bytes), err
}

// hasPrivilege reports whether any of a list of privileges is held.
func hasPrivilege(s *Source, args row) (vector.Value, error) {
	reads := func(privilege string) bool {
		return slices.Contains([]string{"SELECT", "USAGE", "CONNECT", "TEMP", "TEMPORARY"}, strings.TrimSpace(privilege))
	}
	return boolean(!s.Settings.ReadOnly || slices.ContainsFunc(strings.Split(strings.ToUpper(args[1].Text), ","), reads)), nil
}

func isUser(s *Source, args row) (vector.Value, error) { return boolean(args[0].Text == s.User), nil }
