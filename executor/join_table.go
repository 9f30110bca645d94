package executor

import (
	"github.com/minidb/minidb/internal/keyset"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/vector"
)

// joinTable holds rows, and finds those of a key in the order in which they were added.
type joinTable struct {
	keys   *keyset.Set
	strict []bool
	rows   *vector.Batch // without their keys

	// While no key has repeated, the number of a key is its row, and these are nil.
	ids     []int32 // each row's key, until finish
	starts  []int32 // where each key's rows begin in members
	members []int32
}

// newJoinTable returns a table for the batches of build, which begin with the keys.
func (r *run) newJoinTable(keys *joinKeys, build *plan.Project) *joinTable {
	return &joinTable{
		keys: keyset.New(keys.types(), r.Disabled), strict: keys.strict,
		rows: vector.NewBatch(columnTypes(build.Output[len(keys.strict):])),
	}
}

func (t *joinTable) add(batch *vector.Batch) error {
	ids, added := t.keys.Insert(batch.Cols[:len(t.strict)], batch.Len)
	if t.ids == nil && len(added) < batch.Len {
		t.ids = make([]int32, t.rows.Len, 2*t.rows.Len+batch.Len)
		for row := range t.ids {
			t.ids[row] = int32(row)
		}
	}
	if t.ids != nil {
		t.ids = append(t.ids, ids...)
	}
	return t.rows.Append(&vector.Batch{Cols: batch.Cols[len(t.strict):], Len: batch.Len})
}

// footprint includes what finish will allocate.
func (t *joinTable) footprint() int64 {
	size := keysFootprint(t.keys) + rowsFootprint(t.rows)
	if t.ids != nil {
		size += int64(4 * (cap(t.ids) + t.rows.Len + t.keys.Len()))
	}
	return size
}

// finish sorts the rows' numbers by key.
func (t *joinTable) finish() {
	if t.ids == nil {
		return
	}
	starts := make([]int32, t.keys.Len()+2)
	for _, id := range t.ids {
		starts[id+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	t.members = make([]int32, len(t.ids))
	for row, id := range t.ids {
		t.members[starts[id+1]] = int32(row)
		starts[id+1]++
	}
	t.starts, t.ids = starts, nil
}

func (t *joinTable) unique() bool { return t.starts == nil }

// find returns the number of each row's key, or keyset.Missing. The batch begins with the keys.
func (t *joinTable) find(prober *keyset.Prober, batch *vector.Batch) []int32 {
	ids := prober.Find(batch.Cols[:len(t.strict)], batch.Len)
	for i, strict := range t.strict {
		if strict {
			keyset.MarkMissing(ids, batch.Cols[i].Nulls)
		}
	}
	return ids
}

// matches returns the rows of the key at ids[at].
func (t *joinTable) matches(ids []int32, at int) []int32 {
	switch id := ids[at]; {
	case id == keyset.Missing:
		return nil
	case t.unique():
		return ids[at : at+1]
	default:
		return t.members[t.starts[id]:t.starts[id+1]]
	}
}
