package order

import (
	"bytes"
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
)

// Runs finds where the keys of neighbouring rows differ. The zero value is ready, and keeps its scratch space.
type Runs struct{ changes, earlier vector.Bitmap }

// Starts returns, in the storage of starts, the first row of each run of equal keys and then n. The rows must be sorted by keys.
func (r *Runs) Starts(starts []int32, columns []*vector.Vector, n int, keys []Key) []int32 {
	if n == 0 {
		return append(starts[:0], 0)
	}
	r.clear(n)
	r.changes.Set(0)
	for i, key := range keys {
		markChanges(r.changes, columns[key.Column], i == 0)
	}
	return append(r.changes.AppendRows(starts[:0]), int32(n))
}

// Subdivide is Starts for rows that are sorted by keys within each of the given runs, which it cuts further.
func (r *Runs) Subdivide(starts, runs []int32, columns []*vector.Vector, keys []Key) []int32 {
	n := runs[len(runs)-1]
	r.clear(int(n))
	for _, start := range runs[:len(runs)-1] {
		r.changes.Set(int(start))
	}
	for _, key := range keys {
		markChanges(r.changes, columns[key.Column], false)
	}
	return append(r.changes.AppendRows(starts[:0]), n)
}

// InOrder reports whether n rows are sorted by keys.
func (r *Runs) InOrder(columns []*vector.Vector, n int, keys []Key) bool {
	r.clear(n)
	for i, key := range keys {
		column := columns[key.Column]
		if LanesOrder(column) && column.Nulls == nil {
			if !lanesInOrder(column.Data, key.Desc, r.changes) {
				return false
			}
			if i < len(keys)-1 {
				markChanges(r.changes, column, i == 0)
			}
			continue
		}
		r.earlier = append(r.earlier[:0], r.changes...)
		markChanges(r.changes, column, false)
		for w, word := range r.changes {
			for word &^= r.earlier[w]; word != 0; word &= word - 1 {
				if row := w<<6 + bits.TrailingZeros64(word); key.Compare(column, row-1, column, row) > 0 {
					return false
				}
			}
		}
	}
	return true
}

func (r *Runs) clear(n int) {
	r.changes = vector.Sized(r.changes, vector.BitmapWords(n))
	clear(r.changes)
}

// lanesInOrder reports whether the lanes go backward only at exempt rows.
func lanesInOrder(lanes []int64, desc bool, exempt vector.Bitmap) bool {
	if len(lanes) == 0 {
		return true
	}
	flip := -vector.BoolLane(desc)
	previous := lanes[0] ^ flip
	for row, lane := range lanes {
		lane ^= flip
		if lane < previous && !exempt.Has(row) {
			return false
		}
		previous = lane
	}
	return true
}

// markChanges sets the bit of each row that differs from the one before it.
func markChanges(changes vector.Bitmap, v *vector.Vector, sorted bool) {
	if v.Const {
		return
	}
	lanesIdentify, hasNulls := LanesOrder(v) || v.CodesIdentify(), v.Nulls != nil
	for w := range changes {
		from, to := max(w<<6, 1), min(w<<6+64, v.Len())
		switch {
		case from >= to:
		case sorted && lanesIdentify && !hasNulls && v.Data[from-1] == v.Data[to-1]:
		case sorted && !lanesIdentify && vector.Compare(v, from-1, v, to-1) == 0:
		case lanesIdentify && hasNulls:
			changes[w] |= nullableLaneChanges(v.Data[from-1:to], v.Nulls[from-1:to]) << (from & 63)
		case lanesIdentify:
			changes[w] |= laneChanges(v.Data[from-1:to]) << (from & 63)
		default:
			changes[w] |= valueChanges(v, from, to) << (from & 63)
		}
	}
}

// laneChanges returns a bit for each lane after the first.
func laneChanges(lanes []int64) (word uint64) {
	for i := len(lanes) - 1; i > 0; i-- {
		word = word<<1 | uint64(vector.BoolLane(lanes[i] != lanes[i-1]))
	}
	return word
}

func nullableLaneChanges(lanes []int64, nulls []bool) uint64 {
	var either, both uint64
	for i := len(nulls) - 1; i > 0; i-- {
		this, before := uint64(vector.BoolLane(nulls[i])), uint64(vector.BoolLane(nulls[i-1]))
		either, both = either<<1|this|before, both<<1|this&before
	}
	return (laneChanges(lanes) | either) &^ both
}

func valueChanges(v *vector.Vector, from, to int) (word uint64) {
	isText, isFloat := v.Type.OrdersAsBytes(), v.Type.IsFloat()
	for row := to - 1; row >= from; row-- {
		var changed bool
		switch {
		case v.IsNull(row) || v.IsNull(row-1):
			changed = v.Nulls[row] != v.Nulls[row-1]
		case isText:
			changed = v.Data[row] != v.Data[row-1] && !bytes.Equal(v.Text(row), v.Text(row-1))
		case isFloat:
			changed = FloatKey(v.Floats()[row]) != FloatKey(v.Floats()[row-1])
		default:
			changed = vector.Compare(v, row, v, row-1) != 0
		}
		word = word<<1 | uint64(vector.BoolLane(changed))
	}
	return word
}
