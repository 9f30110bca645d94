// Package plan is the typed plan of a query: what the analyzer makes, rewrites improve and the executor runs.
// It is not supported API.
//
// A plan is made for one execution, with its parameters as constants and its tables bound to a snapshot.
// Running it does not change it.
package plan

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// ColumnID identifies a column throughout a statement, so that moving a node never renumbers what refers to it.
type ColumnID int32

// Column is a column of a node's output.
type Column struct {
	ID   ColumnID
	Name string
	Type types.Type
}

// Ref returns an expression that reads c.
func (c Column) Ref() *ColumnRef { return &ColumnRef{Column: c} }

// Refs returns an expression that reads each of the columns.
func Refs(columns []Column) []Expr {
	refs := make([]Expr, len(columns))
	for i, column := range columns {
		refs[i] = column.Ref()
	}
	return refs
}

// Expr is a typed expression. Every cast in it is explicit. Expressions never change, and may be shared.
type Expr interface {
	Type() types.Type
}

// Const is a constant.
type Const struct{ Value vector.Value }

// ColumnRef reads a column of the node's input or, if the input lacks it, of the current row of an enclosing query.
type ColumnRef struct{ Column Column }

// Call applies a function, an arithmetic or text operator, or a cast.
type Call struct {
	Func *function.Scalar
	Args []Expr
	Pos  sqlerr.Pos // where its errors point
}

// Compare compares two values of one kind. Integers of different widths count as one kind.
type Compare struct {
	Op          compare.Op
	Left, Right Expr
}

// And is a conjunction. An operand raises no error for a row where an earlier one is false.
type And struct{ Operands []Expr }

// Or is a disjunction. An operand raises no error for a row where an earlier one is true.
type Or struct{ Operands []Expr }

// Not is a negation.
type Not struct{ Operand Expr }

// IsNull tests for NULL.
type IsNull struct{ Operand Expr }

// Case is a searched CASE, always with an Else. A part raises no error for a row that does not reach it.
type Case struct {
	Whens  []When
	Else   Expr
	Result types.Type
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// Coalesce is its first operand that is not NULL. Later ones raise no error for that row.
type Coalesce struct {
	Operands []Expr
	Result   types.Type
}

// Let evaluates Value once, and lets Body read it as Column. It keeps BETWEEN, NULLIF and a simple CASE
// from repeating an operand that is costly or volatile.
type Let struct {
	Column      Column
	Value, Body Expr
}

// InList is Operand IN (List), where all are of one kind.
type InList struct {
	Operand Expr
	List    []Expr
}

// Quantified is ANY or ALL over an array. Test is evaluated for each element, which it reads as Element.
type Quantified struct {
	All     bool
	Array   Expr
	Element Column
	Test    Expr
}

// SubqueryKind tells what a subquery yields.
type SubqueryKind uint8

// The kinds of subquery.
const (
	ScalarSubquery SubqueryKind = iota // its one value, or NULL if it has no row
	ExistsSubquery
	ArraySubquery
	AnySubquery // the disjunction of Test over its rows; ALL is the negation of ANY with a negated test
)

// Subquery runs a plan inside an expression.
type Subquery struct {
	Kind   SubqueryKind
	Plan   Node
	Test   Expr // for AnySubquery: reads the columns of Plan and those of the enclosing row
	Result types.Type
	Pos    sqlerr.Pos
}

// AggregateCall is a call of an aggregate, wherever it stands.
// WITHIN GROUP arrives with its keys as the last arguments, and as OrderBy.
type AggregateCall struct {
	Func     *aggregate.Function
	Args     []Expr
	Distinct bool
	Filter   Expr
	OrderBy  []OrderExpr
	Pos      sqlerr.Pos
}

// OrderExpr is a key of an aggregate's ORDER BY.
type OrderExpr struct {
	Expr Expr
	compare.Direction
}

func (e *Const) Type() types.Type     { return e.Value.Type }
func (e *ColumnRef) Type() types.Type { return e.Column.Type }
func (e *Call) Type() types.Type      { return e.Func.Result }
func (*Compare) Type() types.Type     { return types.Bool }
func (*And) Type() types.Type         { return types.Bool }
func (*Or) Type() types.Type          { return types.Bool }
func (*Not) Type() types.Type         { return types.Bool }
func (*IsNull) Type() types.Type      { return types.Bool }
func (e *Case) Type() types.Type      { return e.Result }
func (e *Coalesce) Type() types.Type  { return e.Result }
func (e *Let) Type() types.Type       { return e.Body.Type() }
func (*InList) Type() types.Type      { return types.Bool }
func (*Quantified) Type() types.Type  { return types.Bool }
func (e *Subquery) Type() types.Type  { return e.Result }
