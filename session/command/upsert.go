package command

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/storage"
)

// upsert applies ON CONFLICT as if to one row after another. It cuts the batch into runs whose rows cannot
// get in each other's way, and writes each run at once.
func (w *writer) upsert(rows *vector.Batch) error {
	if w.Conflict.Set == nil {
		// Dropping what conflicts already keeps the runs long where a few keys repeat often.
		ids, err := w.obstacles(rows)
		if err != nil {
			return err
		}
		free, _ := splitByObstacle(ids)
		rows = gather(rows, free)
	}
	rivals, alone := w.nearestRivals(rows), w.movesKey()
	for from := 0; from < rows.Len; {
		if err := w.Context.Err(); err != nil {
			return err
		}
		to := from + 1
		for to < rows.Len && rivals[to] < from && !alone {
			to++
		}
		run := vector.NewBatch(rows.Types())
		run.View(rows, from, to)
		if err := w.upsertRun(run); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// nearestRivals returns, for each row, the last row before it that is equal in a guarded key, or -1.
func (w *writer) nearestRivals(rows *vector.Batch) []int {
	rivals := slices.Repeat([]int{-1}, rows.Len)
	for _, key := range w.Conflict.Keys {
		columns := w.def.Keys[key].Columns
		compare := func(a, b int) int {
			for _, place := range columns {
				if order := vector.Compare(rows.Cols[place], a, rows.Cols[place], b); order != 0 {
					return order
				}
			}
			return 0
		}
		sorted := slices.DeleteFunc(places(rows.Len), func(row int) bool {
			return slices.ContainsFunc(columns, func(place int) bool { return rows.Cols[place].IsNull(row) })
		})
		slices.SortStableFunc(sorted, compare)
		for i := 1; i < len(sorted); i++ {
			if compare(sorted[i-1], sorted[i]) == 0 {
				rivals[sorted[i]] = max(rivals[sorted[i]], sorted[i-1])
			}
		}
	}
	return rivals
}

// movesKey reports whether DO UPDATE may change a guarded key, and so what later rows conflict with.
func (w *writer) movesKey() bool {
	if w.Conflict.Set == nil {
		return false
	}
	for _, key := range w.Conflict.Keys {
		for _, place := range w.def.Keys[key].Columns {
			ref, ok := w.Conflict.Set[place].(*plan.ColumnRef)
			if !ok || ref.Column.ID != w.Conflict.Existing[place].ID && ref.Column.ID != w.Row[place].ID {
				return true
			}
		}
	}
	return false
}

// obstacles returns, for each row, the ID of a stored row that is equal in a guarded key, or storage.NoRow.
func (w *writer) obstacles(rows *vector.Batch) ([]int64, error) {
	ids := slices.Repeat([]int64{storage.NoRow}, rows.Len)
	for _, key := range w.Conflict.Keys {
		found, err := w.Tx.FindKey(w.def, key, rows)
		if err != nil {
			return nil, err
		}
		for row, id := range found {
			ids[row] = max(ids[row], id)
		}
	}
	return ids, nil
}

func splitByObstacle(ids []int64) (free, blocked []int32) {
	for row, id := range ids {
		if id == storage.NoRow {
			free = append(free, int32(row))
		} else {
			blocked = append(blocked, int32(row))
		}
	}
	return free, blocked
}

func (w *writer) upsertRun(proposed *vector.Batch) error {
	ids, err := w.obstacles(proposed)
	if err != nil {
		return err
	}
	free, blocked := splitByObstacle(ids)
	rows := gather(proposed, free)
	if err := w.noteInserted(rows); err != nil {
		return err
	}
	if w.Conflict.Set != nil && blocked != nil {
		updated, origins, err := w.displace(proposed, blocked, ids)
		if err != nil {
			return err
		}
		rows, err = interleave(rows, free, updated, origins)
		if err != nil {
			return err
		}
	}
	if rows.Len == 0 {
		return nil
	}
	if err := w.Tx.Append(w.def, rows); err != nil {
		return err
	}
	return w.wrote(rows, w.Row)
}

// displace deletes the obstacles of the blocked rows that pass DO UPDATE's condition.
// It returns their new versions, and the proposed row that led to each.
func (w *writer) displace(proposed *vector.Batch, blocked []int32, ids []int64) (*vector.Batch, []int32, error) {
	origin, obstacles := vector.New(types.Int8), make([]int64, len(blocked))
	origin.Resize(len(blocked))
	for i, row := range blocked {
		if ids[row] >= w.firstNewID {
			return nil, nil, sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
				WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
		}
		origin.Data[i], obstacles[i] = int64(row), ids[row]
	}
	existing, err := w.Tx.Fetch(w.def, obstacles)
	if err != nil {
		return nil, nil, err
	}
	pairs := gather(proposed, blocked)
	pairs.Cols = slices.Concat(pairs.Cols, existing.Cols, []*vector.Vector{origin})
	columns := slices.Concat(w.Row, w.Conflict.Existing, []plan.Column{rowIDColumn})
	updated, err := w.compute(append(slices.Clip(w.Conflict.Set), rowIDColumn.Ref()), w.Conflict.Where, columns, pairs)
	if err != nil {
		return nil, nil, err
	}
	origins, replaced := make([]int32, updated.Len), obstacles[:updated.Len]
	for i, row := range updated.Cols[len(w.Row)].Data {
		origins[i], replaced[i] = int32(row), ids[row]
	}
	updated.Cols = updated.Cols[:len(w.Row)]
	if updated.Len == 0 {
		return updated, nil, nil
	}
	if err := w.check(updated); err != nil {
		return nil, nil, err
	}
	_, err = w.Tx.Delete(w.def, replaced)
	return updated, origins, err
}

// interleave merges two batches into the order of the numbers given for their rows.
func interleave(a *vector.Batch, aNumbers []int32, b *vector.Batch, bNumbers []int32) (*vector.Batch, error) {
	both := a.Clone()
	if err := both.Append(b); err != nil {
		return nil, err
	}
	numbers, order := slices.Concat(aNumbers, bNumbers), make([]int32, both.Len)
	for row := range order {
		order[row] = int32(row)
	}
	slices.SortFunc(order, func(x, y int32) int { return int(numbers[x] - numbers[y]) })
	return gather(both, order), nil
}

func gather(batch *vector.Batch, rows []int32) *vector.Batch {
	gathered := vector.NewBatch(batch.Types())
	gathered.Gather(batch, rows)
	return gathered
}
