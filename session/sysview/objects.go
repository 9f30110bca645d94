package sysview

import (
	"slices"
	"strconv"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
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

	// The analyzer makes a cast to regclass, regtype or regnamespace a call of that name.
	{"regclass", of(types.Text), types.Int8, function.Stable, relationOID},
	{"regclass", of(types.Int8), types.Text, function.Stable, ofObject(func(o object) vector.Value { return text(sqltext.QuoteIdent(o.name())) })},
	{"to_regclass", of(types.Text), types.Int8, function.Stable, orNull(relationOID)},
	{"regtype", of(types.Text), types.Int8, function.Stable, typeOID},
	{"regtype", of(types.Int8), types.Text, function.Stable, func(s *Source, args row) (vector.Value, error) { return formatType(s, row{args[0], null}) }},
	{"to_regtype", of(types.Text), types.Int8, function.Stable, orNull(typeOID)},
	{"regnamespace", of(types.Int8), types.Text, function.Stable, namespaceName},

	{"format_type", of(types.Int8, types.Int4), types.Text, function.Stable, formatType},
	{"pg_table_is_visible", of(types.Int8), types.Bool, function.Stable, ofObject(func(o object) vector.Value { return boolean(!o.hidden) })},
	{"pg_get_viewdef", of(types.Int8), types.Text, function.Stable, ofObject(viewDefinition)},
	{"pg_get_viewdef", of(types.Int8, types.Bool), types.Text, function.Stable, ofObject(viewDefinition)},
	{"pg_get_constraintdef", of(types.Int8), types.Text, function.Stable, ofObject(constraintDefinition)},
	{"pg_get_constraintdef", of(types.Int8, types.Bool), types.Text, function.Stable, ofObject(constraintDefinition)},
	{"pg_get_indexdef", of(types.Int8, types.Int4, types.Bool), types.Text, function.Stable, ofObject(indexDefinition)},
	// Expressions are stored as SQL already.
	{"pg_get_expr", of(types.Text, types.Int8), types.Text, function.Stable, firstArgument},
	{"pg_get_expr", of(types.Text, types.Int8, types.Bool), types.Text, function.Stable, firstArgument},

	// There are no comments, partitions, publications or statistics objects, but psql asks.
	{"col_description", of(types.Int8, types.Int4), types.Text, function.Stable, always(null)},
	{"obj_description", of(types.Int8, types.Text), types.Text, function.Stable, always(null)},
	{"pg_get_statisticsobjdef_columns", of(types.Int8), types.Text, function.Stable, always(null)},
	{"pg_partition_ancestors", of(types.Int8), types.Int8, function.Stable, always(null)},
	{"pg_relation_is_publishable", of(types.Int8), types.Bool, function.Stable, always(boolean(false))},
}

// object is what an OID stands for: a relation, or one of its constraints.
type object struct {
	*RelationInfo
	constraint *ConstraintInfo
}

func (o object) name() string {
	if o.constraint != nil {
		return o.constraint.Name
	}
	return o.Name
}

// object finds what a bigint is the OID of, or what a text names. It is zero for an OID that stands for nothing.
func (s *Source) object(arg vector.Value) (object, error) {
	relations, err := s.relations()
	if err != nil {
		return object{}, err
	}
	oid := arg.Lane
	if arg.Type.HoldsBytes() {
		if oid, err = strconv.ParseInt(arg.Text, 10, 64); err != nil {
			return named(relations, arg.Text)
		}
	}
	for i := range relations {
		r := &relations[i]
		if r.oid == oid {
			return object{r, nil}, nil
		}
		if at := slices.IndexFunc(r.Constraints, func(c ConstraintInfo) bool { return c.oid == oid }); at >= 0 {
			return object{r, &r.Constraints[at]}, nil
		}
	}
	return object{}, nil
}

func named(relations []RelationInfo, written string) (object, error) {
	name, err := ParseName(written)
	if err != nil {
		return object{}, err
	}
	at := slices.IndexFunc(relations, func(r RelationInfo) bool {
		return r.Name == name.Name.Name && (r.Schema == name.Schema.Name || name.Schema.IsZero() && !r.hidden)
	})
	if at < 0 {
		return object{}, sqlerr.New(sqlerr.UndefinedTable, "relation %q does not exist", written)
	}
	return object{&relations[at], nil}, nil
}

// ParseName reads the name of a table, written as in SQL.
func ParseName(written string) (ast.ObjectName, error) {
	tree, _ := parser.ParseExpr(written)
	ref, ok := tree.(*ast.ColumnRef)
	if !ok || len(ref.Qualifier) > 1 {
		return ast.ObjectName{}, sqlerr.New(sqlerr.InvalidName, "invalid name syntax: %q", written)
	}
	name := ast.ObjectName{Name: ref.Name}
	if len(ref.Qualifier) == 1 {
		name.Schema = ref.Qualifier[0]
	}
	name.Name.At, name.Schema.At = 0, 0
	return name, nil
}

func ofObject(describe func(object) vector.Value) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		found, err := s.object(args[0])
		if found.RelationInfo == nil {
			return null, err
		}
		return describe(found), nil
	}
}

// ofTable hands measure a nil table for a view or a key.
func ofTable(measure func(*Source, object, *storage.Relation) (int64, error)) implementation {
	return func(s *Source, args row) (vector.Value, error) {
		found, err := s.object(args[0])
		if found.RelationInfo == nil {
			return null, err
		}
		table := found.table
		if found.constraint != nil {
			table = nil
		}
		amount, err := measure(s, found, table)
		return number(amount), err
	}
}

func prewarm(s *Source, o object, table *storage.Relation) (int64, error) {
	if table == nil {
		return 0, sqlerr.New(sqlerr.WrongObjectType, "%q is not a table", o.name())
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

func firstArgument(_ *Source, args row) (vector.Value, error) { return args[0], nil }

func viewDefinition(o object) vector.Value { return when(o.View, text(o.Definition)) }

func constraintDefinition(o object) vector.Value {
	if o.constraint == nil {
		return null
	}
	return text(o.constraint.Definition)
}

// indexDefinition gives a key's columns, which is the part of CREATE INDEX that psql shows.
func indexDefinition(o object) vector.Value {
	if o.constraint == nil || o.constraint.kind == checkKind {
		return null
	}
	return text(o.columnList(o.constraint.columns))
}
