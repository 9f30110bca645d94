package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

func (r *run) openDistinctOn(node *plan.DistinctOn) (source, error) {
	if sorted := groupingSort(node); sorted != nil {
		return r.openFirstOfRuns(node, sorted)
	}
	return r.openGroups(prepared(r, node, func() *groupPlan {
		columns := node.Columns()
		p := &groupPlan{
			node: node, keys: columnTypes(node.Keys), carriedKeys: placesOf(node.Keys, columns), output: columnTypes(columns), inOrder: true,
		}
		p.input = projection(node.Input, plan.Refs(slices.Concat(node.Keys, columns)))
		for place := range columns {
			p.carried = append(p.carried, len(node.Keys)+place)
		}
		return p
	}))
}

// groupingSort returns the input if it is a sort that puts equal keys next to each other, or can with more keys.
func groupingSort(node *plan.DistinctOn) *plan.Sort {
	sort, ok := node.Input.(*plan.Sort)
	if !ok {
		return nil
	}
	sortColumns, keys := plan.KeyColumns(sort), plan.NewColumnSet(node.Keys...)
	prefix := sortColumns
	if other := slices.IndexFunc(sortColumns, func(column plan.Column) bool { return !keys[column.ID] }); other >= 0 {
		prefix = sortColumns[:other]
	}
	switch {
	case plan.NewColumnSet(prefix...).HasAll(node.Keys):
		return sort
	case len(prefix) < len(sortColumns):
		return nil
	}
	longer := &plan.Sort{Input: sort.Input, Keys: slices.Clone(sort.Keys)}
	for _, key := range node.Keys {
		if placeOf(key, prefix) < 0 {
			longer.Keys = append(longer.Keys, plan.SortKey{Column: key})
		}
	}
	return longer
}

// openFirstOfRuns keeps each row whose keys differ from those of the row before.
func (r *run) openFirstOfRuns(node *plan.DistinctOn, sorted *plan.Sort) (source, error) {
	rows, err := r.openStream(sorted)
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
