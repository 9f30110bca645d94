package executor

import (
	"slices"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/keyset"
)

// joinTable holds rows, and finds those of a key in the order in which they were added.
type joinTable struct {
	keys   *keyset.Set
	strict []bool
	rows   *vector.Batch // without their keys

	// The number of a key is its first row. If no key repeats, these are nil.
	starts  []int32 // where each key's rows begin in members
	members []int32
	index   searchIndex
}

// loadBuild reads the rows of build. If they outgrow the account's share, it also returns the stream of the rest.
func (r *run) loadBuild(keys *joinKeys, build *plan.Project, account *memory.Account) (*vector.Batch, *stream, error) {
	rest, err := r.openStream(build)
	if err != nil {
		return nil, nil, err
	}
	rows := vector.NewBatch(columnTypes(build.Output))
	if expected := knownRows(build); expected > int64(r.BatchRows) && r.mayGrow(account, expected*int64(8*len(rows.Cols)+keys.bytesPerRow())) {
		arrange.Reserve(rows, int(expected))
	}
	complete, err := r.load(rows, keys, rest.next, account)
	if err != nil || complete {
		return rows, nil, closeAfter(err, rest.close)
	}
	return rows, rest, nil
}

// knownRows returns the estimated rows of a relation that node passes on in full, or else zero.
func knownRows(node plan.Node) int64 {
	switch node := node.(type) {
	case *plan.Project:
		return knownRows(node.Input)
	case *plan.Scan:
		return min(node.Relation.EstimateRows(), keyset.MaxLen)
	}
	return 0
}

// indexBytesPerRow bounds what hashing adds to a row: up to four slots, and four numbers.
const indexBytesPerRow = 4*8 + 4*4

// load appends batches, at least one, until they end or a table of them would outgrow the account's share.
func (r *run) load(rows *vector.Batch, keys *joinKeys, next func() (*vector.Batch, error), account *memory.Account) (complete bool, err error) {
	for {
		batch, err := next()
		if err != nil || batch == nil {
			return true, err
		}
		arrange.Reserve(rows, batch.Len)
		if err := rows.Append(batch); err != nil {
			return false, err
		}
		keyRows := vector.Batch{Cols: rows.Cols[:len(keys.strict)]}
		size := rowsFootprint(rows) + keyRows.Footprint() + int64(rows.Len*keys.bytesPerRow())
		if !r.mayGrow(account, size) {
			return false, r.env.Context.Err()
		}
	}
}

// newJoinTable indexes and takes over rows, which begin with the keys.
func (r *run) newJoinTable(keys *joinKeys, rows *vector.Batch) (*joinTable, error) {
	keyRows := &vector.Batch{Cols: rows.Cols[:len(keys.strict)], Len: rows.Len}
	set, repeats, err := keyset.Load(keyRows, r.Disabled, r.Threads, func(tasks int, do func(int)) error {
		return r.forEach(tasks, func(_, task int) error { do(task); return nil })
	})
	if err != nil {
		return nil, err
	}
	t := &joinTable{keys: set, strict: keys.strict, rows: &vector.Batch{Cols: slices.Clone(rows.Cols[len(keys.strict):]), Len: rows.Len}}
	if repeats {
		rowKeys, err := r.findAll(set, keyRows)
		if err != nil {
			return nil, err
		}
		t.sortByKey(rowKeys)
	}
	recycle(keyRows)
	return t, nil
}

// findAll looks up the keys of many rows in parallel.
func (r *run) findAll(set *keyset.Set, keys *vector.Batch) ([]int32, error) {
	ids, probers, stretch := make([]int32, keys.Len), make([]*keyset.Prober, r.Threads), batchesPerMorsel*r.BatchRows
	return ids, r.forEach((keys.Len+stretch-1)/stretch, func(worker, task int) error {
		if probers[worker] == nil {
			probers[worker] = set.NewProber()
		}
		view := vector.NewBatch(keys.Types())
		view.View(keys, task*stretch, min((task+1)*stretch, keys.Len))
		copy(ids[task*stretch:], probers[worker].Find(view.Cols, view.Len))
		return nil
	})
}

func (t *joinTable) sortByKey(rowKeys []int32) {
	starts := make([]int32, t.keys.Len()+2)
	for _, id := range rowKeys {
		starts[id+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	t.starts, t.members = starts, make([]int32, len(rowKeys))
	for row, id := range rowKeys {
		t.members[starts[id+1]] = int32(row)
		starts[id+1]++
	}
}

func (t *joinTable) release() error {
	t.keys.Release()
	for _, alternative := range t.index.alternatives {
		alternative.keys.Release()
	}
	recycle(t.rows)
	return nil
}

func (t *joinTable) unique() bool { return t.starts == nil }

// keyNumbers returns the number of each row's key, in a table where some key repeats.
func (t *joinTable) keyNumbers() *vector.Vector {
	numbers := vector.New(types.Int8)
	numbers.Resize(t.rows.Len)
	for id := range t.keys.Len() {
		for _, row := range t.members[t.starts[id]:t.starts[id+1]] {
			numbers.Data[row] = int64(id)
		}
	}
	return numbers
}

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
