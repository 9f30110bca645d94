package executor

import (
	"fmt"
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// A correlated subquery of a simple form runs for a whole batch of outer rows at once: its correlated filter becomes
// a join with those rows, and the nodes above carry each row's number along.
var batchedSubqueries = shortcut.Register("batched_subqueries")

// For fewer outer rows, scanning the subquery's input for each may be cheaper than hashing it.
const leastBatchedRows = 16

// batchedPlan gives an outer row's number and the subquery's column for each row that the subquery has for it.
type batchedPlan struct {
	work  *plan.WorkTable
	outer []plan.Column // the work table's: a number, and the subquery's arguments
	root  plan.Node     // nil if the subquery has another form
}

func (s *subquery) planBatched() *batchedPlan {
	p := &batchedPlan{work: &plan.WorkTable{Name: "outer rows"}, outer: append([]plan.Column{outerNumber}, s.args...)}
	switch s.Kind {
	case plan.ScalarSubquery:
		if lifted := p.lift(s.Plan); lifted != nil {
			p.root = projection(lifted, []plan.Expr{outerNumber.Ref(), s.Plan.Columns()[0].Ref()})
		}
	case plan.ExistsSubquery:
		node := s.Plan
		if project, ok := node.(*plan.Project); ok {
			node = project.Input
		}
		if join, ok := p.lift(node).(*plan.Join); ok {
			join.Kind = plan.SemiJoin
			p.root = projection(join, []plan.Expr{outerNumber.Ref(), trueConstant})
		}
	}
	return p
}

func (p *batchedPlan) outerRows() plan.Node { return &plan.WorkScan{Work: p.work, Output: p.outer} }

// lift returns the rows of node for all outer rows, each with the outer row's columns, or nil if it cannot.
func (p *batchedPlan) lift(node plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Filter:
		if !plan.NewColumnSet(p.outer...).HasAny(plan.OuterColumns(node.Input)) {
			join := &plan.Join{Kind: plan.InnerJoin, Left: p.outerRows(), Right: node.Input, Condition: node.Condition}
			if planned := planJoin(join, nil, false); len(planned.keys.strict) > 0 || planned.band != nil {
				return join
			}
		} else if input := p.lift(node.Input); input != nil {
			return &plan.Filter{Input: input, Condition: node.Condition}
		}
	case *plan.Project:
		if input := p.lift(node.Input); input != nil {
			return &plan.Project{Input: input, Output: slices.Concat(p.outer, node.Output), Exprs: append(columnRefs(p.outer), node.Exprs...)}
		}
	case *plan.Aggregate:
		if input := p.lift(node.Input); input != nil && len(node.Keys) == 0 {
			return p.liftAggregate(node, input)
		}
	}
	return nil
}

// liftAggregate groups by outer row. Each gets one more row, which no call counts, so that it has a group.
func (p *batchedPlan) liftAggregate(node *plan.Aggregate, input plan.Node) plan.Node {
	outer := plan.NewColumnSet(p.outer...)
	columns, blanks := slices.Clone(p.outer), columnRefs(p.outer)
	for _, column := range node.Input.Columns() {
		if !outer[column.ID] {
			columns, blanks = append(columns, column), append(blanks, nullOf(column.Ref()))
		}
	}
	rows := &plan.SetOperation{Op: plan.UnionAll, Output: append(columns, isPairedRow), Inputs: []plan.Node{
		projection(p.outerRows(), append(blanks, nullOf(trueConstant))),
		projection(input, append(columnRefs(columns), trueConstant)),
	}}
	lifted := &plan.Aggregate{Input: rows, Keys: p.outer, Results: node.Results}
	for _, call := range node.Calls {
		lifted.Calls = append(lifted.Calls, onlyFor(isPairedRow, call))
	}
	return lifted
}

// batchFunction appends its results for the listed rows of args. If it reports false, it has appended nothing.
type batchFunction func(out *vector.Vector, args []*vector.Vector, rows []int32) (done bool, err error)

// perBatch returns the function that runs the subquery for many rows at once.
// After any failure that leaves the work to the row function, which fails only where the query as written does.
func (s *subquery) perBatch() batchFunction {
	// Which columns are arguments depends on what enclosing scopes bind.
	type variant struct {
		subquery *plan.Subquery
		args     string
	}
	var p *batchedPlan
	failed := s.run.Disabled.Has(batchedSubqueries)
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) (bool, error) {
		if failed || len(rows) < min(leastBatchedRows, s.run.BatchRows) {
			return false, nil
		}
		if p == nil {
			p = prepared(s.run, variant{s.Subquery, fmt.Sprint(s.args)}, s.planBatched)
		}
		if failed = p.root == nil; failed {
			return false, nil
		}
		results, origins, err := s.runBatched(p, args, rows)
		if failed = err != nil; failed {
			return false, s.env.Context.Err()
		}
		return true, out.AppendRows(results, origins)
	}
}

// runBatched returns results, and the place of each row's among them.
func (s *subquery) runBatched(p *batchedPlan, args []*vector.Vector, rows []int32) (*vector.Vector, []int32, error) {
	work := vector.NewBatch(columnTypes(p.outer))
	work.Len = len(rows)
	appendProgression(work.Cols[0], 0, 1, len(rows))
	for i, arg := range args {
		work.Cols[1+i].Gather(arg, rows)
	}
	inner := s.run.scope.child()
	inner.repeats, inner.work, inner.workRows = true, p.work, work

	// The first result is that of a subquery without rows.
	results, origins := vector.New(s.Result), make([]int32, len(rows))
	if err := results.AppendValue(vector.Value{Type: s.Result, Null: s.Kind == plan.ScalarSubquery}); err != nil {
		return nil, nil, err
	}
	err := s.run.within(s.env.Context, inner).readAll(p.root, func(batch *vector.Batch) error {
		for i, number := range batch.Cols[0].Data {
			if origins[number] != 0 {
				return errManyRows
			}
			origins[number] = int32(results.Len() + i)
		}
		return results.Append(batch.Cols[1])
	})
	return results, origins, closeAfter(err, inner.close)
}
