package analyze

import (
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

var hypotheticalRanks = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// hypotheticalRank analyzes a call such as rank(250) WITHIN GROUP (ORDER BY ms): the rank that one more row would have.
// It needs no sort, since it is a count of the rows that would come before: here 1 + count(*) FILTER (WHERE ms < 250).
func (b *binder) hypotheticalRank(e *ast.Call) plan.Expr {
	name := e.Func.Name.Name
	switch {
	case !slices.Contains(hypotheticalRanks, name):
		return b.failf(e, sqlerr.WrongObjectType, "window function %s cannot have WITHIN GROUP", name)
	case len(e.Args) != len(e.WithinGroup):
		return b.failf(e, sqlerr.UndefinedFunction, "%s needs one argument for each key of WITHIN GROUP", name)
	}
	if b.grouping != nil {
		b.grouping.direct = append(b.grouping.direct, exprsOf(b.operands(e.Args...))...)
	}
	r := ranking{e}
	one, all := r.literal(ast.IntegerLiteral, "1"), r.count(r.literal(ast.BoolLiteral, "true"))
	before := r.count(r.precedes(name == "cume_dist"))
	switch name {
	case "percent_rank":
		return b.expr(r.share(before, r.call("greatest", all, one)))
	case "cume_dist":
		return b.expr(r.share(r.operator("+", before, one), r.operator("+", all, one)))
	case "dense_rank":
		keys := &ast.Row{Loc: e.Loc, Fields: mapSlice(e.WithinGroup, func(key *ast.OrderItem) ast.Expr { return key.Expr })}
		before.Star, before.Distinct, before.Args = false, true, []ast.Expr{keys}
	}
	return b.expr(r.operator("+", before, one))
}

// ranking writes the expressions that a hypothetical rank stands for.
type ranking struct{ of *ast.Call }

// precedes tests whether a row sorts before the hypothetical one, or ties with it if ties count.
func (r ranking) precedes(ties bool) ast.Expr {
	test := r.literal(ast.BoolLiteral, strconv.FormatBool(ties))
	for i, key := range slices.Backward(r.of.WithinGroup) {
		order, row, given := direction(key), key.Expr, r.of.Args[i]
		less, last := r.operator("<", row, given), given
		if order.Desc {
			less = r.operator(">", row, given)
		}
		if order.NullsFirst {
			last = row
		}
		// Of two values that differ and cannot be compared, one is NULL.
		differing := r.call("coalesce", less, &ast.Is{Loc: r.of.Loc, Operand: last, Test: ast.IsNull})
		differ := &ast.IsDistinct{Loc: r.of.Loc, Left: row, Right: given}
		test = &ast.Case{Loc: r.of.Loc, Whens: []*ast.When{{Loc: r.of.Loc, Condition: differ, Result: differing}}, Else: test}
	}
	return test
}

// count counts the rows that pass a test and the call's FILTER.
func (r ranking) count(test ast.Expr) *ast.Call {
	count := r.call("count")
	count.Star, count.Filter = true, test
	if r.of.Filter != nil {
		count.Filter = &ast.Logic{Loc: r.of.Loc, Op: ast.And, Operands: []ast.Expr{r.of.Filter, test}}
	}
	return count
}

func (r ranking) share(part, whole ast.Expr) ast.Expr {
	return r.operator("/", &ast.Cast{Loc: r.of.Loc, Operand: part, Type: &ast.TypeName{Loc: r.of.Loc, Name: "float8"}}, whole)
}

func (r ranking) call(name string, args ...ast.Expr) *ast.Call {
	function := ast.ObjectName{Name: r.of.Func.Name}
	function.Name.Name = name
	return &ast.Call{Loc: r.of.Loc, Func: function, Args: args}
}

func (r ranking) operator(op string, left, right ast.Expr) ast.Expr {
	return &ast.Binary{Loc: r.of.Loc, Op: op, Left: left, Right: right}
}

func (r ranking) literal(kind ast.LiteralKind, text string) ast.Expr {
	return &ast.Literal{Loc: r.of.Loc, Kind: kind, Text: text}
}
