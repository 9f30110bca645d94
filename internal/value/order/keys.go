// Package order compares and sorts rows that are in memory. It is not supported API.
package order

import (
	"bytes"
	"cmp"
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Direction is the sense of an ordering. A plan's direction converts to it.
type Direction struct{ Desc, NullsFirst bool }

// Key is a key of an ordering.
type Key struct {
	Column int
	Direction
}

// Ascending returns keys that order by the first n columns.
func Ascending(n int) []Key {
	keys := make([]Key, n)
	for i := range keys {
		keys[i].Column = i
	}
	return keys
}

// Compare orders row i of a and row j of b in this direction.
func (d Direction) Compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	result := vector.Compare(a, i, b, j)
	reversed := d.Desc
	if a.IsNull(i) || b.IsNull(j) {
		reversed = d.NullsFirst
	}
	if reversed {
		return -result
	}
	return result
}

// CompareRows orders row i of a and row j of b by keys.
func CompareRows(keys []Key, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for _, key := range keys {
		if result := key.Compare(a[key.Column], i, b[key.Column], j); result != 0 {
			return result
		}
	}
	return 0
}

// Comparer returns vector.Compare for rows of a and b that are not NULL, with the choice by type already made.
// It is valid while both are unchanged.
func Comparer(a, b *vector.Vector) func(i, j int) int {
	switch {
	case LanesOrder(a) && LanesOrder(b) && a.Scale == b.Scale && a.Dict == b.Dict:
		left, right := a.Data, b.Data
		return func(i, j int) int { return cmp.Compare(left[i], right[j]) }
	case a.Type.IsFloat():
		left, right := a.Floats(), b.Floats()
		return func(i, j int) int { return vector.CompareFloats(left[i], right[j]) }
	case a.Type.OrdersAsBytes():
		return func(i, j int) int { return bytes.Compare(a.Text(i), b.Text(j)) }
	}
	return func(i, j int) int { return vector.Compare(a, i, b, j) }
}

// LanesOrder reports whether the lanes of v's values compare as the values do.
func LanesOrder(v *vector.Vector) bool {
	return v.Type.OrdersAsInteger() || v.Type.Is(types.NumericKind) && v.IsNarrow() || v.CodesOrder()
}

const signBit = 1 << 63

// IntegerKey returns a number that orders as n does.
func IntegerKey(n int64) uint64 { return uint64(n) ^ signBit }

// FloatKey returns a number that orders as f does in SQL, where the zeros are equal and NaN is greatest.
func FloatKey(f float64) uint64 {
	if math.IsNaN(f) {
		return math.MaxUint64
	}
	bits := math.Float64bits(f + 0) // adding zero turns -0 into 0
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}
