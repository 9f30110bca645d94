// Package analyze resolves the names and types of a statement, applies the rules of row pattern recognition,
// and gives a typed plan. It is not supported API.
package analyze

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
	"github.com/minidb/minidb/parser/ast"
)

// Options is what the analysis of one statement depends on.
type Options struct {
	Catalog Catalog
	Env     *function.Env
	// Params holds the values of $1, $2 and so on. One of unknown type is read like a string literal.
	Params []vector.Value
	// FrameNavigation is pattern_navigation = 'frame'.
	FrameNavigation bool
}

// Description tells what a statement takes and gives.
type Description struct {
	Params []types.Type
	Fields []types.Field // nil unless it returns rows
}

// Query plans a query. The names and types of the plan's columns are those of the result.
func Query(query *ast.Query, options Options) (plan.Node, error) {
	return nil, sqlerr.Unsupported("SELECT")
}

// Modify plans an INSERT, an UPDATE or a DELETE.
func Modify(statement ast.Statement, options Options) (*Write, error) {
	return nil, sqlerr.Unsupported("INSERT")
}

// Load plans COPY FROM as an INSERT. Given the fields of the listed columns, or of all if none is listed,
// open returns the rows to load. The condition may be nil.
func Load(table *ast.TableRef, columns []ast.Ident, where ast.Expr, open func([]types.Field) (plan.Relation, error), options Options) (*Write, error) {
	return nil, sqlerr.Unsupported("COPY")
}

// Describe checks a query, an INSERT, an UPDATE or a DELETE without values for its parameters. It infers the types
// of those that declared leaves out or gives as unknown.
func Describe(statement ast.Statement, declared []types.Type, options Options) (*Description, error) {
	return nil, sqlerr.Unsupported("PREPARE")
}

// Condition analyzes a CHECK constraint of a table. The result reads the returned columns, one for each field.
func Condition(e ast.Expr, table string, fields []types.Field, options Options) (plan.Expr, []plan.Column, error) {
	return nil, nil, sqlerr.Unsupported("CHECK")
}

// DefaultValue analyzes the DEFAULT of a column, and casts it to the column's type.
func DefaultValue(e ast.Expr, column types.Field, options Options) (plan.Expr, error) {
	return nil, sqlerr.Unsupported("DEFAULT")
}

// Constant evaluates an argument of EXECUTE, and casts it as an assignment would unless to is unknown.
func Constant(e ast.Expr, to types.Type, options Options) (vector.Value, error) {
	return vector.Value{}, sqlerr.Unsupported("EXECUTE")
}

// Type resolves the name of a type. The serial types are not types: see SerialType.
func Type(name *ast.TypeName) (types.Type, error) {
	return types.Unknown, sqlerr.Unsupported("CAST")
}

// SerialType returns the integer type behind serial, bigserial or smallserial.
func SerialType(name *ast.TypeName) (types.Type, bool) {
	return types.Unknown, false
}

// MatchName returns the place of the field that name means, or -1: the one spelt exactly so, else the only one that
// differs from it in case alone.
func MatchName(name ast.Ident, fields []types.Field) int {
	return -1
}
