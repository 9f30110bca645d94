package analyze

import (
	"cmp"
	"context"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// The limits keep analysis, and every later pass over the plan, within a small stack and a short time.
const (
	// maxDepth bounds nesting across views; the parser bounds it within one text.
	maxDepth = 20_000
	// maxRelations counts the items of every FROM, those inside views once for each use.
	maxRelations = 20_000
	// maxInlined counts the calls of SQL functions, those inside functions once for each use.
	maxInlined = 20_000
	// maxJoined bounds the items of one FROM.
	maxJoined = 500
	// maxColumns is PostgreSQL's limit on a select list.
	maxColumns = 1664
	// maxAggregates bounds the search for a repeated call, which is quadratic.
	maxAggregates = 5000
	// maxJoinColumns is PostgreSQL's limit on the columns of a join.
	maxJoinColumns = 32_767
	// maxParams is what the wire protocol can carry.
	maxParams = 65_535
)

// analyzer holds the state of one statement's analysis.
//
// The first error is kept in err. The method that finds it returns a harmless stand-in, a NULL or an empty relation,
// and from then on nothing new is entered, so that callers need not test after each step.
type analyzer struct {
	Options
	err error

	lastID    plan.ColumnID
	depth     int
	relations int
	patterns  int // analyzed so far

	describing bool // parameters have types but no values
	paramTypes []types.Type

	defining []*commonTable // outermost first
	views    []*Table       // being expanded, outermost first
	storedAt sqlerr.Pos     // inside stored SQL, the place in the statement that uses it
	format1  bool           // that SQL is of file format 1

	arrayForJSON *ast.Call // the latest array_agg whose result becomes JSON, so that it may take whole rows
	readAt       map[*plan.ColumnRef]sqlerr.Pos
	writtenAt    map[*plan.Const]sqlerr.Pos // of string literals, for Pins
	casts        map[castKey]*function.Scalar

	// These let GROUP BY find a key under another spelling.
	merged        map[plan.ColumnID]plan.Expr // what each computed column of JOIN USING stands for
	subqueryTexts map[plan.Expr]ast.Expr

	detection *detection // nil until the statement reads a file

	storedCalls []string    // inside stored SQL, the signatures of the functions that it calls
	inlining    []*inlining // outermost first
	inlined     int
	definitions map[string]*ast.CreateFunction // by their text
}

func newAnalyzer(options Options) *analyzer {
	return &analyzer{
		Options:       options,
		readAt:        map[*plan.ColumnRef]sqlerr.Pos{},
		writtenAt:     map[*plan.Const]sqlerr.Pos{},
		casts:         map[castKey]*function.Scalar{},
		definitions:   map[string]*ast.CreateFunction{},
		merged:        map[plan.ColumnID]plan.Expr{},
		subqueryTexts: map[plan.Expr]ast.Expr{},
	}
}

// pos returns where in the statement's text an error about a node points.
func (a *analyzer) pos(at ast.Node) sqlerr.Pos { return cmp.Or(a.storedAt, at.Pos()) }

// fail records err, unless it is nil or an error came before, and returns a stand-in for the faulty expression.
func (a *analyzer) fail(at ast.Node, err error) plan.Expr {
	if a.err == nil && err != nil {
		a.err = sqlerr.Locate(err, at.Pos())
		if a.storedAt != 0 {
			a.err = sqlerr.From(err).At(a.storedAt)
		}
	}
	return null(types.Unknown)
}

func (a *analyzer) failf(at ast.Node, code sqlerr.Code, format string, args ...any) plan.Expr {
	return a.fail(at, sqlerr.New(code, format, args...))
}

// enter begins a level of recursion, which leave ends, and reports whether analysis may go on.
func (a *analyzer) enter(at ast.Node) bool {
	a.depth++
	if a.depth > maxDepth {
		a.fail(at, sqlerr.New(sqlerr.StatementTooComplex, "statement is nested too deeply").
			WithDetail("Expressions, queries and the views that they use may nest %d levels in all.", maxDepth))
	}
	return a.err == nil
}

func (a *analyzer) leave() { a.depth-- }

// stored analyzes SQL from the catalog, whose positions mean nothing in the statement's text.
func (a *analyzer) stored(at ast.Node, calls []string, analysis func()) {
	outerAt, outerCalls := a.storedAt, a.storedCalls
	a.storedAt, a.storedCalls = a.pos(at), calls
	analysis()
	a.storedAt, a.storedCalls = outerAt, outerCalls
}

func (a *analyzer) column(name string, t types.Type) plan.Column {
	a.lastID++
	return plan.Column{ID: a.lastID, Name: name, Type: t}
}

func (a *analyzer) columnsFor(fields []types.Field) []plan.Column {
	columns := make([]plan.Column, len(fields))
	for i, field := range fields {
		columns[i] = a.column(field.Name, field.Type)
	}
	return columns
}

// evaluate computes an expression that reads no column. Its value is not known after an error,
// nor if it reads a parameter that has only been described.
func (a *analyzer) evaluate(e plan.Expr, at ast.Node) (value vector.Value, known bool) {
	if a.err != nil || plan.Contains(e, is[*parameter]) {
		return vector.Null(e.Type()), false
	}
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value, true
	}
	value, err := eval.Constant(e, &eval.Env{Context: context.Background(), Functions: a.Env})
	a.fail(at, err)
	return value, err == nil
}

func is[T plan.Expr](e plan.Expr) bool {
	_, ok := e.(T)
	return ok
}

func null(t types.Type) plan.Expr { return &plan.Const{Value: vector.Null(t)} }

func textConstant(text string) plan.Expr { return &plan.Const{Value: vector.TextValue(text)} }

func boolean(b bool) plan.Expr { return &plan.Const{Value: vector.BoolValue(b)} }

func integer(n int64, t types.Type) plan.Expr {
	return &plan.Const{Value: vector.Value{Type: t, Lane: n}}
}

func mapSlice[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func typesOf(exprs []plan.Expr) []types.Type { return mapSlice(exprs, plan.Expr.Type) }

func fieldsOf(columns []plan.Column) []types.Field {
	return mapSlice(columns, func(c plan.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
}

func columnName(c plan.Column) string { return c.Name }

func firstPlaces(n int) []int {
	places := make([]int, n)
	for i := range places {
		places[i] = i
	}
	return places
}
