package executor

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// A correlated subquery or a LATERAL query of a simple form runs for a whole batch of outer rows at once: its correlated filter becomes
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

func newBatchedPlan(args []plan.Column) *batchedPlan {
	return &batchedPlan{work: &plan.WorkTable{Name: "outer rows"}, outer: append([]plan.Column{outerNumber}, args...)}
}

func (s *subquery) planBatched() *batchedPlan {
	p := newBatchedPlan(s.args)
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
		if !p.readsOuterRow(node.Input) {
			return p.joinOuterRows(&plan.Join{Right: node.Input, Condition: node.Condition})
		}
		if input := p.lift(node.Input); input != nil {
			return &plan.Filter{Input: input, Condition: node.Condition}
		}
	case *plan.Project:
		if input := p.lift(node.Input); input != nil {
			return p.projected(input, node)
		}
	case *plan.Aggregate:
		if input := p.lift(node.Input); input != nil && len(node.Keys) == 0 {
			return p.liftAggregate(node, input)
		}
	case *plan.Limit:
		return p.liftLimit(node)
	}
	return nil
}

func (p *batchedPlan) readsOuterRow(node plan.Node) bool {
	return plan.NewColumnSet(p.outer...).HasAny(plan.OuterColumns(node))
}

// joinOuterRows gives an inner join its left side. It returns nil if the join would test every pair.
func (p *batchedPlan) joinOuterRows(join *plan.Join) plan.Node {
	join.Left = p.outerRows()
	if !planJoin(join, nil, false).keys.narrow() {
		return nil
	}
	return join
}

// joinLimit returns a LIMIT and an OFFSET as a join has them, or zeros if it cannot.
func joinLimit(node *plan.Limit) (limit, offset int32) {
	count, isKnown := constantCount(node.Count)
	skipped := int64(0)
	if isKnown && node.Offset != nil {
		skipped, isKnown = constantCount(node.Offset)
	}
	if !isKnown || node.Ties != nil || skipped+count > math.MaxInt32 {
		return 0, 0
	}
	return int32(skipped + count), int32(skipped)
}

func constantCount(e plan.Expr) (n int64, isKnown bool) {
	constant, ok := e.(*plan.Const)
	if !ok || constant.Value.Null {
		return 0, false
	}
	n = constant.Value.Lane
	return n, 0 <= n && n <= math.MaxInt32
}

// liftLimit takes "WHERE q.ts <= t.ts ORDER BY q.ts DESC LIMIT 1" for the as-of join that it is:
// the rows are sorted once, before the filter, and each outer row keeps its first partners.
func (p *batchedPlan) liftLimit(node *plan.Limit) plan.Node {
	input, order := node.Input, []plan.SortKey(nil)
	if sort, ok := input.(*plan.Sort); ok {
		input, order = sort.Input, sort.Keys
	}
	project, ok := input.(*plan.Project)
	if !ok {
		project = &plan.Project{Input: input, Output: input.Columns(), Exprs: plan.Refs(input.Columns())}
	}
	filter, ok := project.Input.(*plan.Filter)
	limit, offset := joinLimit(node)
	if !ok || limit == 0 || p.readsOuterRow(filter.Input) {
		return nil
	}
	rows := sortedAs(filter.Input, project, order)
	if p.readsOuterRow(rows) {
		return nil
	}
	join := p.joinOuterRows(&plan.Join{Right: rows, Condition: filter.Condition, Limit: limit, Offset: offset})
	if join == nil {
		return nil
	}
	return p.projected(join, project)
}

// sortedAs returns rows in the order that keys give to a projection of them.
func sortedAs(rows plan.Node, project *plan.Project, keys []plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return rows
	}
	columns := rows.Columns()
	extended := &plan.Project{Input: rows, Output: slices.Clone(columns), Exprs: plan.Refs(columns)}
	keys = slices.Clone(keys)
	for i, key := range keys {
		value := project.Exprs[placeOf(key.Column, project.Output)]
		keys[i].Column = temporaryColumn(i, value)
		extended.Output, extended.Exprs = append(extended.Output, keys[i].Column), append(extended.Exprs, value)
	}
	return &plan.Project{Input: &plan.Sort{Input: extended, Keys: keys}, Output: columns, Exprs: plan.Refs(columns)}
}

// projected applies a projection to lifted rows.
func (p *batchedPlan) projected(input plan.Node, node *plan.Project) plan.Node {
	return &plan.Project{Input: input, Output: slices.Concat(p.outer, node.Output), Exprs: append(plan.Refs(p.outer), node.Exprs...)}
}

// liftAggregate groups by outer row. Each gets one more row, which no call counts, so that it has a group.
func (p *batchedPlan) liftAggregate(node *plan.Aggregate, input plan.Node) plan.Node {
	outer := plan.NewColumnSet(p.outer...)
	columns, blanks := slices.Clone(p.outer), plan.Refs(p.outer)
	for _, column := range node.Input.Columns() {
		if !outer[column.ID] {
			columns, blanks = append(columns, column), append(blanks, nullOf(column.Ref()))
		}
	}
	rows := &plan.SetOperation{Op: plan.UnionAll, Output: append(columns, isPairedRow), Inputs: []plan.Node{
		projection(p.outerRows(), append(blanks, nullOf(trueConstant))),
		projection(input, append(plan.Refs(columns), trueConstant)),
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
		failed = p.root == nil
		if failed {
			return false, nil
		}
		results, origins, err := s.runBatched(p, args, rows)
		failed = err != nil
		if failed {
			return false, s.env.Context.Err()
		}
		return true, out.AppendRows(results, origins)
	}
}

// runBatched returns results, and the place of each row's among them.
func (s *subquery) runBatched(p *batchedPlan, args []*vector.Vector, rows []int32) (*vector.Vector, []int32, error) {
	// The first result is that of a subquery without rows.
	results, origins := vector.New(s.Result), make([]int32, len(rows))
	if err := results.AppendValue(vector.Value{Type: s.Result, Null: s.Kind == plan.ScalarSubquery}); err != nil {
		return nil, nil, err
	}
	err := s.run.readBatched(s.env.Context, p, args, rows, func(batch *vector.Batch) error {
		for i, number := range batch.Cols[0].Data {
			if origins[number] != 0 {
				return errManyRows
			}
			origins[number] = int32(results.Len() + i)
		}
		return results.Append(batch.Cols[1])
	})
	return results, origins, err
}

// readBatched runs p for the listed rows of args, which it numbers from zero.
func (r *run) readBatched(ctx context.Context, p *batchedPlan, args []*vector.Vector, rows []int32, visit func(*vector.Batch) error) error {
	work := vector.NewBatch(columnTypes(p.outer))
	work.Len = len(rows)
	appendProgression(work.Cols[0], 0, 1, len(rows))
	for i, arg := range args {
		work.Cols[1+i].Gather(arg, rows)
	}
	inner := r.scope.child()
	inner.repeats, inner.work, inner.workRows = true, p.work, work
	return closeAfter(r.within(ctx, inner).readAll(p.root, visit), inner.close)
}
