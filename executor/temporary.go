package executor

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// Some operators run as small plans of their own making. No statement's plan has a negative column ID, so those serve
// here: eval takes -1, columns that only the next node reads follow, and those that travel further start from the least.

var (
	outerNumber = plan.Column{ID: math.MinInt32, Type: types.Int8}
	isPairedRow = plan.Column{ID: math.MinInt32 + 1, Type: types.Bool}
	isInputRow  = plan.Column{ID: math.MinInt32 + 2, Type: types.Bool}

	trueConstant plan.Expr = &plan.Const{Value: vector.BoolValue(true)}
)

const firstDistinctID plan.ColumnID = math.MinInt32 + 3

// temporaryColumn returns a column that only the next node reads.
func temporaryColumn(number int, e plan.Expr) plan.Column {
	return plan.Column{ID: plan.ColumnID(-2 - number), Type: e.Type()}
}

// projection returns a node that computes exprs as temporary columns.
func projection(input plan.Node, exprs []plan.Expr) *plan.Project {
	node := &plan.Project{Input: input, Exprs: exprs, Output: make([]plan.Column, len(exprs))}
	for i, e := range exprs {
		node.Output[i] = temporaryColumn(i, e)
	}
	return node
}

func nullUnless(condition, e plan.Expr) plan.Expr {
	return &plan.Case{Whens: []plan.When{{Condition: condition, Result: e}}, Else: nullOf(e), Result: e.Type()}
}

func nullOf(e plan.Expr) plan.Expr { return &plan.Const{Value: vector.Null(e.Type())} }

// onlyFor returns a call that counts only the rows where a column is true.
func onlyFor(mark plan.Column, call *plan.AggregateCall) *plan.AggregateCall {
	marked := *call
	marked.Filter = mark.Ref()
	if call.Filter != nil {
		marked.Filter = nullUnless(mark.Ref(), call.Filter)
	}
	return &marked
}
