package analyze

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// pairAsOf makes an as-of join of a plain one. For "ON t.ts >= q.ts" it sorts the right rows by q.ts, latest first,
// and lets each left row have only its first partner. Of rows with the same time, a later one counts as the later.
func (a *analyzer) pairAsOf(node *plan.Join, at ast.Node) {
	if node.Lateral {
		a.fail(at, sqlerr.Unsupported("an ASOF JOIN whose right side reads its left"))
	}
	conditions := plan.Conjuncts(node.Condition)
	place, inequality := a.asOfInequality(node, conditions, at)
	if a.err != nil {
		return
	}
	latestFirst := inequality.Op.IsGreater()
	var ties []plan.SortKey
	if latestFirst {
		number := a.column("input_order", types.Int8)
		node.Right = numbered(node.Right, number)
		ties = []plan.SortKey{{Column: number, Direction: compare.Direction{Desc: true}}}
	}
	right := a.extend(node.Right)
	time := right.key(inequality.Right)
	keys := append([]plan.SortKey{{Column: time, Direction: compare.Direction{Desc: latestFirst}}}, ties...)
	node.Right = &plan.Sort{Input: right.node(), Keys: keys}
	conditions[place] = &plan.Compare{Op: inequality.Op, Left: inequality.Left, Right: time.Ref()}
	node.Condition, node.Limit = allOf(conditions), 1
}

// asOfInequality finds the one inequality between the sides of a join, and returns it with the left side on its left.
func (a *analyzer) asOfInequality(node *plan.Join, conditions []plan.Expr, at ast.Node) (place int, inequality *plan.Compare) {
	left, right := plan.NewColumnSet(node.Left.Columns()...), plan.NewColumnSet(node.Right.Columns()...)
	for i, condition := range conditions {
		switch between := comparisonBetween(condition, left, right); {
		case between == nil || !between.Op.IsLess() && !between.Op.IsGreater():
		case inequality != nil:
			a.fail(at, sqlerr.New(sqlerr.SyntaxError, "ASOF JOIN has more than one inequality").
				WithHint("Write a greatest age as a difference, as in t.ts >= q.ts AND t.ts - q.ts < 60."))
		default:
			place, inequality = i, between
		}
	}
	if inequality == nil {
		a.fail(at, sqlerr.New(sqlerr.SyntaxError, "ASOF JOIN needs an inequality between its two sides").
			WithHint("Write, for example, ON t.sym = q.sym AND t.ts >= q.ts."))
	}
	return place, inequality
}

// comparisonBetween returns e, turned round if need be, if it compares something that reads left and not right with
// something that reads right and not left. Otherwise it returns nil.
func comparisonBetween(e plan.Expr, left, right plan.ColumnSet) *plan.Compare {
	c, ok := e.(*plan.Compare)
	if !ok {
		return nil
	}
	first, second := plan.ColumnsRead(c.Left), plan.ColumnsRead(c.Right)
	switch {
	case left.HasAny(first) && !right.HasAny(first) && right.HasAny(second) && !left.HasAny(second):
		return c
	case right.HasAny(first) && !left.HasAny(first) && left.HasAny(second) && !right.HasAny(second):
		return &plan.Compare{Op: c.Op.Mirrored(), Left: c.Right, Right: c.Left}
	}
	return nil
}
