package rewrite

import (
	"cmp"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/plan"
)

// estimate guesses at the size of a node's output. There are no statistics beyond each relation's row count.
type estimate struct {
	rows       float64
	unfiltered float64 // the rows there would be without filters, which bounds a key's distinct values
}

// The share of rows that a condition is taken to keep, and other guesses.
const (
	equalitySelectivity = 0.05
	otherSelectivity    = 0.4
	groupsPerRow        = 0.1
	rowsPerSet          = 10
	rowsPerRecursion    = 100
)

func bounded(rows float64) float64 { return min(max(rows, 1), 1e30) }

func exactly(rows float64) estimate { return estimate{rows: bounded(rows), unfiltered: bounded(rows)} }

func (r *rewriter) estimate(n plan.Node) estimate {
	known, ok := r.estimates[n]
	if !ok {
		known = r.guess(n)
		r.estimates[n] = known
	}
	return known
}

func (r *rewriter) guess(n plan.Node) estimate {
	switch n := n.(type) {
	case *plan.Scan:
		return exactly(float64(n.Relation.EstimateRows()))
	case *plan.Values:
		return exactly(float64(len(n.Rows)))
	case *plan.CommonScan:
		return r.estimate(n.Table.Plan)
	case *plan.With:
		return r.estimate(n.Input)
	case *plan.WorkScan:
		return exactly(rowsPerSet)
	case *plan.Recursion:
		return exactly(r.estimate(n.Seed).rows * rowsPerRecursion)
	case *plan.Expand:
		return exactly(r.estimate(n.Input).rows * setSize(n.Calls[0]))
	case *plan.Filter:
		input := r.estimate(n.Input)
		return estimate{rows: bounded(input.rows * selectivity(n.Condition)), unfiltered: input.unfiltered}
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return exactly(1)
		}
		return exactly(r.estimate(n.Input).rows * groupsPerRow)
	case *plan.Limit:
		if count, ok := n.Count.(*plan.Const); ok && !count.Value.Null {
			return exactly(min(float64(count.Value.Lane), r.estimate(n.Input).rows))
		}
	case *plan.Recognize:
		if n.Output == plan.OneRowPerMatch {
			return exactly(r.estimate(n.Input).rows * groupsPerRow)
		}
	case *plan.Join:
		if n.Kind != plan.SemiJoin && n.Kind != plan.AntiJoin && n.Limit == 0 {
			return exactly(max(r.estimate(n.Left).rows, r.estimate(n.Right).rows))
		}
	case *plan.SetOperation:
		if n.Op == plan.UnionAll {
			rows := 0.0
			for _, input := range n.Inputs {
				rows += r.estimate(input).rows
			}
			return exactly(rows)
		}
	}
	return r.estimate(plan.Inputs(n)[0])
}

func selectivity(condition plan.Expr) float64 {
	share := 1.0
	for _, conjunct := range plan.Conjuncts(condition) {
		if comparison, ok := conjunct.(*plan.Compare); ok && comparison.Op == compare.Equal {
			share *= equalitySelectivity
		} else {
			share *= otherSelectivity
		}
	}
	return share
}

func setSize(call plan.SetCall) float64 {
	if call.Func != plan.GenerateSeries || !call.Output.Type.IsInteger() {
		return rowsPerSet
	}
	var args [3]float64
	for i, arg := range call.Args {
		constant, ok := arg.(*plan.Const)
		if !ok {
			return rowsPerSet
		}
		args[i] = float64(constant.Value.Lane)
	}
	return (args[1]-args[0])/cmp.Or(args[2], 1) + 1
}
