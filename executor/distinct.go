package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/vector"
)

func (r *run) openDistinctOn(node *plan.DistinctOn) (source, error) {
	if groupedBy(node.Input, node.Keys) {
		return r.openFirstOfRuns(node)
	}
	return r.openGroups(prepared(r, node, func() *groupPlan {
		columns := node.Columns()
		p := &groupPlan{node: node, keys: columnTypes(node.Keys), carriedKeys: placesOf(node.Keys, columns), output: columnTypes(columns), inOrder: true}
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
