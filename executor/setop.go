package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

func (r *run) openSetOperation(node *plan.SetOperation) (source, error) {
	if node.Op == plan.UnionAll {
		opens := make([]func(*run) (source, error), len(node.Inputs))
		for i, input := range node.Inputs {
			opens[i] = func(r *run) (source, error) { return r.open(input) }
		}
		return r.newSequence(r.estimateWidth(node), opens...), nil
	}
	counting, err := keep(r.scope.statement, node, func() (*plan.Aggregate, error) { return countSides(node) })
	if err != nil {
		return nil, err
	}
	return r.openWrapped(counting, func(input rowsource.Cursor, env *eval.Env) (rowsource.Cursor, error) {
		return &repeatCursor{
			Cursor: input, env: env, op: node.Op, batchRows: r.BatchRows, selector: selector{columns: node.Output},
		}, nil
	})
}

// countSides returns a plan that adds to each distinct row how often it occurs on the left and on the right.
func countSides(node *plan.SetOperation) (*plan.Aggregate, error) {
	count, err := aggregate.Resolve("count", []types.Type{types.Bool})
	if err != nil {
		return nil, err
	}
	present, absent := trueConstant, nullOf(trueConstant)
	marks := [][]plan.Expr{{present, absent}, {absent, present}}
	markColumns := []plan.Column{temporaryColumn(0, present), temporaryColumn(1, present)}
	both := &plan.SetOperation{Op: plan.UnionAll, Output: slices.Concat(node.Output, markColumns)}
	counting := &plan.Aggregate{Input: both, Keys: node.Output}
	for side, input := range node.Inputs {
		both.Inputs = append(both.Inputs, projection(input, append(plan.Refs(input.Columns()), marks[side]...)))
		counting.Calls = append(counting.Calls, &plan.AggregateCall{Func: count, Args: []plan.Expr{markColumns[side].Ref()}})
		counting.Results = append(counting.Results, plan.Column{ID: markColumns[side].ID, Type: count.Result})
	}
	return counting, nil
}

// copies returns how often a set operation emits a row that its inputs hold so many times.
func copies(op plan.SetOp, left, right int64) int64 {
	switch op {
	case plan.Intersect:
		return min(left, right, 1)
	case plan.IntersectAll:
		return min(left, right)
	case plan.Except:
		return min(left, vector.BoolLane(right == 0))
	}
	return max(left-right, 0)
}

// repeatCursor emits each counted row as often as its operation asks.
type repeatCursor struct {
	rowsource.Cursor
	selector
	env       *eval.Env
	op        plan.SetOp
	batchRows int

	counted *vector.Batch
	row     int
	emitted int64 // of the current row
}

func (c *repeatCursor) Next() (*vector.Batch, error) {
	for c.rows = c.rows[:0]; len(c.rows) == 0; {
		if c.counted == nil || c.row == c.counted.Len {
			var err error
			c.counted, err = c.Cursor.Next()
			if err != nil || c.counted == nil {
				return nil, err
			}
			c.row = 0
		}
		left, right := c.counted.Cols[len(c.columns)].Data, c.counted.Cols[len(c.columns)+1].Data
		for c.row < c.counted.Len && len(c.rows) < c.batchRows {
			if c.emitted < copies(c.op, left[c.row], right[c.row]) {
				c.rows, c.emitted = append(c.rows, int32(c.row)), c.emitted+1
			} else {
				c.row, c.emitted = c.row+1, 0
			}
		}
	}
	return c.gather(c.counted, c.rows), c.env.Context.Err()
}
