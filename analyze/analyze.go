// Package analyze resolves the names and types of a statement, applies the rules of row pattern recognition,
// and gives a typed plan. It is not supported API.
package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// Options is what the analysis of one statement depends on.
type Options struct {
	Catalog Catalog
	Env     *function.Env
	// Params holds the values of $1, $2 and so on. One of unknown type is read like a string literal.
	Params []vector.Value
	// FrameNavigation is pattern_navigation = 'frame'.
	FrameNavigation bool
	// Routines, if set, returns the user's functions of one name.
	Routines func(name string) []*Routine
	// RoutineNames, if set, lists what a misspelt call may have meant.
	RoutineNames func() []string
	// Called, if set, is told of each of those that the statement's own text calls.
	Called func(*Routine)
	// Pins, if set, collects the literals that a stored definition must spell out.
	Pins Pins
}

// Description tells what a statement takes and gives.
type Description struct {
	Params []types.Type
	Fields []types.Field // nil unless it returns rows
}

// Query plans a query. The names and types of the plan's columns are those of the result.
func Query(query *ast.Query, options Options) (plan.Node, error) {
	a := newAnalyzer(options)
	node := a.query(query, environment{}).node
	if a.err != nil {
		return nil, a.err
	}
	return node, nil
}

// Modify plans an INSERT, an UPDATE or a DELETE.
func Modify(statement ast.Statement, options Options) (*Write, error) {
	a := newAnalyzer(options)
	write := a.modify(statement)
	if a.err != nil {
		return nil, a.err
	}
	return write, nil
}

// Load plans COPY FROM as an INSERT. Given the fields of the listed columns, or of all if none is listed,
// open returns the rows to load. The condition may be nil.
func Load(
	table *ast.TableRef, columns []ast.Ident, where ast.Expr, open func([]types.Field) (rowsource.Relation, error), options Options,
) (*Write, error) {
	a := newAnalyzer(options)
	write := a.load(table, columns, where, open)
	if a.err != nil {
		return nil, a.err
	}
	return write, nil
}

// Describe checks a query, an INSERT, an UPDATE or a DELETE without values for its parameters. It infers the types
// of those that declared leaves out or gives as unknown.
func Describe(statement ast.Statement, declared []types.Type, options Options) (*Description, error) {
	a := newAnalyzer(options)
	a.describing, a.paramTypes = true, slices.Clone(declared)
	var fields []types.Field
	if query, ok := statement.(*ast.Query); ok {
		fields = fieldsOf(a.query(query, environment{}).node.Columns())
	} else if write := a.modify(statement); write != nil {
		fields = write.Fields
	}
	if a.err != nil {
		return nil, a.err
	}
	for i, t := range a.paramTypes {
		if t == types.Unknown {
			a.paramTypes[i] = types.Text
		}
	}
	return &Description{Params: a.paramTypes, Fields: fields}, nil
}

// Condition analyzes a CHECK constraint of a table. The result reads the returned columns, one for each field.
func Condition(e ast.Expr, table string, fields []types.Field, options Options) (plan.Expr, []plan.Column, error) {
	a := newAnalyzer(options)
	row := a.columnsFor(fields)
	return a.check(e, table, row), row, a.err
}

// Conversion analyzes the new value of a column whose type is changed. It reads the returned columns, one for each field.
func Conversion(set *ast.SetType, table string, fields []types.Field, to types.Field, options Options) (plan.Expr, []plan.Column, error) {
	a := newAnalyzer(options)
	row := a.columnsFor(fields)
	b := a.binder(environment{}, tableScope(table, row), "transform expressions")
	b.noSubqueries = true
	if set.Using != nil {
		return a.assign(b.expr(set.Using), to, set.Using), row, a.err
	}
	value := b.columnRef(&ast.ColumnRef{Loc: set.Loc, Name: set.Column})
	if !function.CanCast(value.Type(), to.Type, function.Assignment) {
		a.fail(set.Type, sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, to.Name, to.Type).
			WithHint("Add USING %s::%s.", sqltext.QuoteIdent(to.Name), to.Type))
	}
	return a.convert(value, to.Type, function.Assignment, set.Type), row, a.err
}

// DefaultValue analyzes the DEFAULT of a column, and casts it to the column's type.
func DefaultValue(e ast.Expr, column types.Field, options Options) (plan.Expr, error) {
	a := newAnalyzer(options)
	return a.defaultExpr(e, column), a.err
}

// Constant evaluates an argument of EXECUTE, and casts it as an assignment would unless to is unknown.
func Constant(e ast.Expr, to types.Type, options Options) (vector.Value, error) {
	a := newAnalyzer(options)
	b := a.binder(environment{}, &scope{}, "EXECUTE parameters")
	b.noSubqueries = true
	value := b.expr(e)
	if to != types.Unknown {
		if !function.CanCast(value.Type(), to, function.Assignment) {
			a.fail(e, sqlerr.New(sqlerr.DatatypeMismatch, "parameter of type %s cannot be coerced to the expected type %s", value.Type(), to).
				WithHint(castHint))
		}
		value = a.convert(value, to, function.Assignment, e)
	}
	result, _ := a.evaluate(value, e)
	return result, a.err
}

// Type resolves the name of a type. The serial types are not types: see SerialType.
func Type(name *ast.TypeName) (types.Type, error) {
	t, err := function.LookupType(name.Name, name.Modifiers)
	if err != nil {
		return types.Unknown, sqlerr.Locate(err, name.Pos())
	}
	if name.ArrayDims > 1 {
		return types.Unknown, errNestedArray.At(name.Pos())
	}
	if name.FirstField != "" && (name.LastField != "second" || name.FirstField == "minute") {
		// Such a qualifier changes how a text is read and what is kept of it, and a type has no place for it.
		return types.Unknown, sqlerr.Unsupported("an interval qualifier outside a cast").
			WithHint("Declare a plain interval, and cast the values.").At(name.Pos())
	}
	t.Array = t.Array || name.ArrayDims > 0
	return t, nil
}

// TypeIn is Type where the name may be a table's, which in PostgreSQL is the type of its rows. The catalog may be nil.
func TypeIn(catalog Catalog, name *ast.TypeName) (types.Type, error) {
	t, err := Type(name)
	if err == nil || catalog == nil || sqlerr.From(err).Code != sqlerr.UndefinedObject {
		return t, err
	}
	if table, _ := catalog.Table("", name.Name); table != nil {
		return t, sqlerr.Unsupported("a composite type").WithDetail(`"%s" is a table or a view.`, name.Name).At(name.Pos())
	}
	return t, err
}

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2, "serial2": types.Int2,
	"serial": types.Int4, "serial4": types.Int4,
	"bigserial": types.Int8, "serial8": types.Int8,
}

// SerialType returns the integer type behind serial, bigserial or smallserial.
func SerialType(name *ast.TypeName) (types.Type, bool) {
	t, ok := serialTypes[name.Name]
	return t, ok && name.ArrayDims == 0 && len(name.Modifiers) == 0
}

// MatchName returns the place of the field that name means, or -1: the one spelt exactly so, else the only one that
// differs from it in case alone.
func MatchName(name ast.Ident, fields []types.Field) int {
	if places := matchName(name, fields, func(f types.Field) string { return f.Name }); len(places) == 1 {
		return places[0]
	}
	return -1
}
