package executor

import (
	"cmp"
	"slices"

	"github.com/minidb/minidb/internal/aggregate"
	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/order"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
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
	return r.openGroups(prepared(r, node, func() *groupPlan { return planAggregate(node) }))
}

func planAggregate(node *plan.Aggregate) *groupPlan {
	p := &groupPlan{node: node, keys: columnTypes(node.Keys), output: columnTypes(node.Columns())}
	for place := range node.Keys {
		p.carried = append(p.carried, place)
	}
	p.carriedKeys = p.carried
	input, conditions := withConditions(node)
	exprs := columnRefs(node.Keys)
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
	extended := &plan.Project{Input: node.Input, Output: slices.Clone(columns), Exprs: columnRefs(columns)}
	for i, call := range node.Calls {
		if call.Filter != nil {
			column := temporaryColumn(i, call.Filter)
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
	return &plan.Case{
		Whens: []plan.When{{Condition: condition, Result: e}}, Else: &plan.Const{Value: vector.Null(e.Type())}, Result: e.Type(),
	}
}

func (r *run) openGroups(p *groupPlan) (source, error) {
	src, err := r.open(p.input)
	if err != nil {
		return nil, err
	}
	return r.group(p, src)
}

// group consumes and closes src.
func (r *run) group(p *groupPlan, src source) (source, error) {
	tables, err := r.fillGroupTables(p, src)
	release := func() error {
		for _, table := range tables {
			table.account.Release()
		}
		return nil
	}
	if err != nil {
		return nil, closeAfter(err, release)
	}
	rows, err := r.mergeGroups(p, tables)
	if err != nil {
		return nil, closeAfter(err, release)
	}
	return &closing{r.batchSource(rows), release}, nil
}

func (r *run) fillGroupTables(p *groupPlan, src source) ([]*groupTable, error) {
	if p.inOrder {
		table, rows := r.newGroupTable(p), r.newStream(src)
		err := rows.each(func(batch *vector.Batch) error { return table.add(0, batch) })
		return []*groupTable{table}, closeAfter(err, rows.close)
	}
	tables, err := consume(r, src, func(*eval.Env) (*groupTable, error) { return r.newGroupTable(p), nil })
	return tables, closeAfter(err, src.close)
}

// mergeGroups merges the workers' tables into the first, and returns the groups in order of first appearance.
func (r *run) mergeGroups(p *groupPlan, tables []*groupTable) (*vector.Batch, error) {
	main := tables[0]
	for _, table := range tables[1:] {
		if err := main.absorb(table); err != nil {
			return nil, err
		}
	}
	results, err := main.finish()
	if err != nil {
		return nil, err
	}
	firsts := main.firsts
	if len(tables) > 1 && len(p.keys) > 0 {
		var ids []int32
		if firsts, ids, err = firstAppearances(tables); err != nil {
			return nil, err
		}
		ordered := vector.NewBatch(results.Types())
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
	groups := tables[0].groups()
	firsts, ids := vector.NewBatch(tables[0].firsts.Types()), make([]int32, 0, groups)
	for _, column := range firsts.Cols {
		column.Grow(groups)
	}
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
	return firsts, ids, nil
}

func (r *run) openDistinctOn(node *plan.DistinctOn) (source, error) {
	if groupedBy(node.Input, node.Keys) {
		return r.openFirstOfRuns(node)
	}
	return r.openGroups(prepared(r, node, func() *groupPlan {
		columns := node.Columns()
		p := &groupPlan{node: node, keys: columnTypes(node.Keys), carriedKeys: placesOf(node.Keys, columns), output: columnTypes(columns)}
		p.input = projection(node.Input, columnRefs(slices.Concat(node.Keys, columns)))
		for place := range columns {
			p.carried = append(p.carried, len(node.Keys)+place)
		}
		return p
	}))
}

// groupedBy reports whether node is a sort that puts equal keys next to each other.
func groupedBy(node plan.Node, keys []plan.Column) bool {
	sort, ok := node.(*plan.Sort)
	if !ok {
		return false
	}
	missing, wanted := plan.NewColumnSet(keys...), plan.NewColumnSet(keys...)
	for _, key := range sort.Keys {
		if !wanted[key.Column.ID] {
			break
		}
		delete(missing, key.Column.ID)
	}
	return len(missing) == 0
}

// openFirstOfRuns keeps each row whose keys differ from those of the row before.
func (r *run) openFirstOfRuns(node *plan.DistinctOn) (source, error) {
	rows, err := r.openStream(node.Input)
	if err != nil {
		return nil, err
	}
	firsts, places := selector{columns: node.Columns()}, placesOf(node.Keys, node.Columns())
	var keys vector.Batch
	var last *vector.Batch
	return transformed(&serial{next: rows.next, release: rows.close}, func(*eval.Env) (transformer, error) {
		return func(batch *vector.Batch) (*vector.Batch, error) {
			pick(&keys, batch, places)
			firsts.rows = firsts.rows[:0]
			if last == nil || !sameRow(&keys, 0, last, 0) {
				firsts.rows = append(firsts.rows, 0)
			}
			for row := 1; row < batch.Len; row++ {
				if !sameRow(&keys, row, &keys, row-1) {
					firsts.rows = append(firsts.rows, int32(row))
				}
			}
			last = cloneRow(&keys, batch.Len-1)
			return firsts.gather(batch, firsts.rows), nil
		}, nil
	}), nil
}
