package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// subplan analyzes a query inside an expression.
func (b *binder) subplan(query *ast.Query, at ast.Node) plan.Node {
	if b.noSubqueries {
		b.failf(at, sqlerr.FeatureNotSupported, "cannot use subquery in %s", b.clause)
	}
	common := b.with(b.ownWith, environment{})
	return common.around(b.query(query, common.environment(b.inner())).node)
}

func (b *binder) subquery(e *ast.Subquery) plan.Expr {
	subquery := &plan.Subquery{Kind: plan.ExistsSubquery, Plan: b.subplan(e.Query, e), Result: types.Bool, Pos: b.pos(e)}
	if e.Kind == ast.ExistsSubquery {
		return subquery
	}
	columns := subquery.Plan.Columns()
	if len(columns) != 1 {
		return b.failf(e, sqlerr.SyntaxError, "subquery must return only one column")
	}
	subquery.Kind, subquery.Result = plan.ScalarSubquery, columns[0].Type
	if e.Kind == ast.ArraySubquery {
		if columns[0].Type.Array {
			return b.fail(e, errNestedArray)
		}
		subquery.Kind, subquery.Result = plan.ArraySubquery, columns[0].Type.ArrayOf()
	}
	return subquery
}

// compareWithRowOf compares a row with the current row of a subquery's plan.
func (a *analyzer) compareWithRowOf(node plan.Node, op string, left []operand, at ast.Node) plan.Expr {
	right := mapSlice(node.Columns(), func(c plan.Column) operand { return operand{c.Ref(), at} })
	switch {
	case len(right) > len(left):
		return a.failf(at, sqlerr.SyntaxError, "subquery has too many columns")
	case len(right) < len(left):
		return a.failf(at, sqlerr.SyntaxError, "subquery has too few columns")
	}
	return a.compareRows(op, at, left, right)
}

func (b *binder) quantifiedQuery(e *ast.Quantified) plan.Expr {
	left, node := b.row(e.Left), b.subplan(e.Query, e)
	quantify := func(left []operand) plan.Expr {
		test := b.compareWithRowOf(node, e.Op, left, e)
		if e.All {
			test = plan.Negation(test)
		}
		return negateIf(e.All, &plan.Subquery{Kind: plan.AnySubquery, Plan: node, Test: test, Result: types.Bool, Pos: b.pos(e)})
	}
	if slices.ContainsFunc(exprsOf(left), plan.IsVolatile) {
		return b.shareAll(left, quantify)
	}
	return quantify(left)
}

// compareWithQuery compares a row with the one row of a query.
func (b *binder) compareWithQuery(e *ast.Binary, left []operand, right *ast.Subquery) plan.Expr {
	node := b.subplan(right.Query, right)
	// The fields are bound outside, where a pattern's rows and a query's groups are in reach.
	values := slices.Clone(left)
	var lets []*plan.Let
	for i, field := range left {
		if field.Type() != types.Unknown {
			lets = append(lets, &plan.Let{Column: b.column("value", field.Type()), Value: field.Expr})
			values[i].Expr = lets[len(lets)-1].Column.Ref()
		}
	}
	test := b.compareWithRowOf(node, e.Op, values, e)
	node = &plan.Project{Input: node, Output: []plan.Column{b.column(unnamed, types.Bool)}, Exprs: []plan.Expr{test}}
	var result plan.Expr = &plan.Subquery{Kind: plan.ScalarSubquery, Plan: node, Result: types.Bool, Pos: b.pos(right)}
	for _, let := range slices.Backward(lets) {
		let.Body, result = result, let
	}
	return result
}
