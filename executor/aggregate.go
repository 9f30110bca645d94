package executor

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// groupPlan is a grouping whose input has been reduced to the columns that it reads.
type groupPlan struct {
	node  plan.Node
	input *plan.Project
	// The input begins with the keys. The columns at carried are emitted from each group's first row.
	keys        []types.Type
	carried     []int
	carriedKeys []int // where the keys are among those
	calls       []groupCall
	output      []types.Type
	// inOrder means that a result depends on the order of the rows, so one goroutine takes them all.
	inOrder bool
}

type groupCall struct {
	aggregate.Call
	from, to int // its columns in the input
	filter   int // the place of its condition in the input, or noFilter
	pos      sqlerr.Pos
}

const noFilter = -1

func (r *run) openAggregate(node *plan.Aggregate) (source, error) {
	if slices.ContainsFunc(node.Calls, func(call *plan.AggregateCall) bool { return call.Distinct }) &&
		!r.Disabled.Has(groupedDistinct) && r.estimate(node).rows > int64(r.BatchRows) {
		type variant struct{ node plan.Node }
		if v := prepared(r, node, func() *variant { return &variant{withoutDistinct(node)} }); v.node != nil {
			return r.open(v.node)
		}
	}
	return r.openGroups(prepared(r, node, func() *groupPlan { return planAggregate(node) }))
}

func planAggregate(node *plan.Aggregate) *groupPlan {
	p := &groupPlan{node: node, keys: columnTypes(node.Keys), output: columnTypes(node.Columns())}
	for place := range node.Keys {
		p.carried = append(p.carried, place)
	}
	p.carriedKeys = p.carried
	input, conditions := withConditions(node)
	exprs := plan.Refs(node.Keys)
	for i, call := range node.Calls {
		c := groupCall{Call: aggregate.Call{Func: call.Func, Distinct: call.Distinct}, filter: noFilter, pos: call.Pos}
		if conditions[i] != nil {
			c.filter, exprs = len(exprs), append(exprs, conditions[i])
		}
		c.from = len(exprs)
		for _, arg := range call.Args {
			exprs = append(exprs, onlyWhere(conditions[i], arg))
		}
		for _, key := range call.OrderBy {
			exprs, c.OrderBy = append(exprs, onlyWhere(conditions[i], key.Expr)), append(c.OrderBy, order.Direction(key.Direction))
		}
		c.to = len(exprs)
		p.calls, p.inOrder = append(p.calls, c), p.inOrder || call.Func.OrderSensitive
	}
	p.input = projection(input, exprs)
	return p
}

// withConditions returns the input with a column for each FILTER, and for each call an expression that reads it, or nil.
func withConditions(node *plan.Aggregate) (plan.Node, []plan.Expr) {
	conditions, columns := make([]plan.Expr, len(node.Calls)), node.Input.Columns()
	if !slices.ContainsFunc(node.Calls, func(call *plan.AggregateCall) bool { return call.Filter != nil }) {
		return node.Input, conditions
	}
	extended := &plan.Project{Input: node.Input, Output: slices.Clone(columns), Exprs: plan.Refs(columns)}
	for i, call := range node.Calls {
		if call.Filter != nil {
			column := temporaryColumn(len(columns)+i, call.Filter)
			extended.Output, extended.Exprs = append(extended.Output, column), append(extended.Exprs, call.Filter)
			conditions[i] = column.Ref()
		}
	}
	return extended, conditions
}

// onlyWhere keeps e from failing on the rows that a condition, if there is one, rejects.
func onlyWhere(condition, e plan.Expr) plan.Expr {
	if condition == nil || !plan.CanFail(e) && !plan.IsVolatile(e) {
		return e
	}
	return nullUnless(condition, e)
}

func (r *run) openGroups(p *groupPlan) (source, error) {
	src, err := r.open(p.input)
	if err != nil {
		return nil, err
	}
	return r.group(p, src, 0)
}

// group consumes and closes src, whose rows have been partitioned depth times.
func (r *run) group(p *groupPlan, src source, depth int) (source, error) {
	s := &groupSpill{depth: depth, workers: 1}
	if !p.inOrder {
		s.workers = r.workersFor(src.width())
	}
	rows, partitions, err := r.groupInMemory(p, s, src)
	account := r.Memory.Account("a grouping")
	if err == nil {
		err = account.Hold(rows.Footprint())
	}
	if err != nil {
		return nil, closeAfter(err, s.file.Close)
	}
	groups := &closing{r.batchSource(rows), func() error {
		account.Release()
		recycle(&vector.Batch{Cols: rows.Cols[:len(p.carried)]})
		return nil
	}}
	if s.file == nil {
		return groups, nil
	}
	return r.groupPartitions(p, s, groups, partitions), nil
}

// groupInMemory returns the groups that fit, and the rows of the others.
func (r *run) groupInMemory(p *groupPlan, s *groupSpill, src source) (*vector.Batch, []*spill.Batches, error) {
	tables, err := r.fillGroupTables(p, s, src)
	defer func() {
		for _, table := range tables {
			table.account.Release()
			table.set.Release()
		}
	}()
	for i := 1; i < len(tables) && err == nil; i++ {
		err = tables[0].absorb(tables[i], i < len(tables)-1 || s.file != nil)
	}
	if err != nil {
		return nil, nil, err
	}
	partitions, err := r.partitionOverflow(tables)
	if err != nil {
		return nil, nil, err
	}
	rows, err := groupRows(p, tables)
	return rows, partitions, err
}

func (r *run) fillGroupTables(p *groupPlan, s *groupSpill, src source) ([]*groupTable, error) {
	if p.inOrder {
		table, rows := r.newGroupTable(p, s), r.newStream(src)
		err := rows.each(func(batch *vector.Batch) error { return table.add(0, batch) })
		return []*groupTable{table}, closeAfter(err, rows.close)
	}
	tables, err := consume(r, src, func(*eval.Env) (*groupTable, error) { return r.newGroupTable(p, s), nil })
	return tables, closeAfter(err, src.close)
}

// groupRows returns the groups of the first table, which has absorbed the others, in order of first appearance.
func groupRows(p *groupPlan, tables []*groupTable) (*vector.Batch, error) {
	main := tables[0]
	results, err := main.finish()
	if err != nil {
		return nil, err
	}
	firsts := main.firsts
	if len(tables) > 1 && len(p.keys) > 0 {
		var ids []int32
		firsts, ids, err = firstAppearances(tables)
		if err != nil {
			return nil, err
		}
		ordered := vector.NewBatch(results.Types())
		arrange.Reserve(ordered, len(ids))
		ordered.Gather(results, ids)
		results = ordered
	}
	return &vector.Batch{Cols: slices.Concat(firsts.Cols, results.Cols), Len: results.Len}, nil
}

// firstAppearances returns the first row of each merged group, and its number in the first table, in input order.
func firstAppearances(tables []*groupTable) (*vector.Batch, []int32, error) {
	var stretches []groupStretch
	for _, table := range tables {
		stretches = append(stretches, table.stretches...)
	}
	slices.SortFunc(stretches, func(a, b groupStretch) int { return cmp.Compare(a.morsel, b.morsel) })
	groups := tables[0].groups
	firsts, ids := vector.NewBatch(tables[0].firsts.Types()), make([]int32, 0, groups)
	arrange.Reserve(firsts, groups)
	seen, fresh := make(vector.Bitmap, vector.BitmapWords(groups)), []int32(nil)
	for _, s := range stretches {
		fresh = fresh[:0]
		for own := s.from; own < s.to; own++ {
			if id := s.table.mergedID(own); !seen.Has(int(id)) {
				seen.Set(int(id))
				fresh, ids = append(fresh, own), append(ids, id)
			}
		}
		if err := firsts.AppendRows(s.table.firsts, fresh); err != nil {
			return nil, nil, err
		}
	}
	for _, table := range tables {
		recycle(table.firsts)
	}
	return firsts, ids, nil
}
