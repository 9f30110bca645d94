// Package vector holds columns of values, and batches of columns. It is not supported API.
//
// Every type uses the same lane of eight bytes a row, so that code which only moves rows is written once:
//
//	boolean                  0 or 1
//	integers                 the value
//	real, double precision   the bits of a float64; see Floats
//	numeric                  the value times 10^Scale; where High is present, the low half of 128 bits; see numeric.go
//	date                     days since 1970-01-01
//	time                     microseconds since midnight
//	timestamp, timestamptz   microseconds since 1970-01-01, in UTC for timestamptz
//	interval                 microseconds, with months and days in High; see PackMonthsDays
//	text and other bytes     a span of Bytes, or a code of Dict
//	arrays                   a span of Elems
//
// An infinite date or timestamp is the least or greatest int64. The lane of a NULL row holds an arbitrary
// value that is safe to read: a span or code is in range, but a divisor may be zero.
package vector

import (
	"slices"
	"unsafe"

	"github.com/minidb/minidb/internal/value/types"
)

// Vector is a column of values of one type.
//
// Whoever fills a vector owns it; everyone else only reads it. An owner reuses its storage through Reset
// or Resize, and shares another vector's only through View, Gather or ShareHeap, which keep track of the loan.
type Vector struct {
	Type  types.Type
	Data  []int64 // the lane; its length is the number of rows
	High  []int64 // always present for interval; for numeric, nil if every value fits the lane
	Nulls []bool  // nil if no row is NULL; may also be all false
	Bytes []byte
	Dict  *Dictionary // if set, Data holds codes and Bytes is unused
	Elems *Vector
	Scale int8 // that the numerics share, from 0 to types.MaxPrecision
	// Scales gives each numeric a scale of its own, where they can share none. High is then present, and Scale is zero.
	Scales []int16
	// Const promises that all rows are equal. The lanes are filled all the same, so a reader may ignore it.
	Const bool

	lanesBorrowed bool // Data, High, Scales and Nulls
	heapBorrowed  bool // Bytes and Elems
	spareHigh     []int64
	spareNulls    []bool
	merger        *dictionaryMerger
}

// New returns an empty vector.
func New(t types.Type) *Vector {
	v := &Vector{Type: t}
	v.Reset()
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Data) }

// Reset empties v and keeps the storage that it owns.
func (v *Vector) Reset() { v.Resize(0) }

// Resize empties v and gives it n rows that are not NULL. The caller must then set the lanes of every one,
// also of those that it makes NULL if the lanes are spans.
func (v *Vector) Resize(n int) {
	if v.lanesBorrowed {
		v.Data, v.High, v.Nulls = nil, nil, nil
	}
	if v.heapBorrowed {
		v.Bytes, v.Elems = nil, nil
	}
	if v.High != nil {
		v.spareHigh = v.High
	}
	if v.Nulls != nil {
		v.spareNulls = v.Nulls
	}
	v.Data = Sized(v.Data, n)
	v.High, v.Scales, v.Nulls, v.Bytes, v.Dict = nil, nil, nil, v.Bytes[:0], nil
	v.Scale, v.Const, v.lanesBorrowed, v.heapBorrowed = 0, false, false, false
	switch {
	case v.Type.Is(types.IntervalKind):
		v.allocateHigh()
	case v.Type.Array && v.Elems == nil:
		v.Elems = New(v.Type.Elem())
	case v.Type.Array:
		v.Elems.Reset()
	}
}

// Sized returns a slice of n elements with arbitrary contents, in the storage of s if that is large enough.
func Sized[T any](s []T, n int) []T {
	if s != nil && n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, cap(s)+cap(s)/2))
}

// View makes v a window on rows from to to of src, without copying. It is valid while src is unchanged.
func (v *Vector) View(src *Vector, from, to int) {
	v.ShareHeap(src)
	v.Data, v.High, v.Scales, v.Nulls = src.Data[from:to:to], nil, nil, nil
	if src.Scales != nil {
		v.Scales = src.Scales[from:to:to]
	}
	if src.High != nil {
		v.High = src.High[from:to:to]
	}
	if src.Nulls != nil {
		v.Nulls = src.Nulls[from:to:to]
	}
	v.Const, v.lanesBorrowed = src.Const, true
}

// Slice returns a new view of rows from to to.
func (v *Vector) Slice(from, to int) *Vector {
	view := &Vector{Type: v.Type}
	view.View(v, from, to)
	return view
}

// ShareHeap lets v's lanes mean what src's do, by lending it src's bytes, dictionary, elements and scale.
func (v *Vector) ShareHeap(src *Vector) {
	v.Bytes, v.Dict, v.Elems, v.Scale = slices.Clip(src.Bytes), src.Dict, src.Elems, src.Scale
	v.heapBorrowed = true
}

// Floats returns the lane of a real or double precision vector. A real is held as the float64 of equal value.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Data))), len(v.Data))
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.Nulls != nil && v.Nulls[row] }

// HasNulls reports whether any row is NULL.
func (v *Vector) HasNulls() bool { return slices.Contains(v.Nulls, true) }

// SetNull makes a row NULL, and its lane safe to read.
func (v *Vector) SetNull(row int) {
	v.EnsureNulls()[row] = true
	v.Data[row] = 0
}

// EnsureNulls returns Nulls, after making it all false if it was absent.
func (v *Vector) EnsureNulls() []bool {
	if v.Nulls == nil {
		v.Nulls, v.spareNulls = Sized(v.spareNulls, len(v.Data)), nil
		clear(v.Nulls)
	}
	return v.Nulls
}

// MergeNulls makes NULL every row that is NULL in src, and leaves the lanes alone.
func (v *Vector) MergeNulls(src *Vector) {
	if src.Nulls == nil {
		return
	}
	if v.Nulls == nil {
		copy(v.EnsureNulls(), src.Nulls)
		return
	}
	mine := boolBytes(v.Nulls)
	for row, null := range boolBytes(src.Nulls)[:len(mine)] {
		mine[row] |= null
	}
}

func boolBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// EnsureHigh returns High, after widening a numeric vector's values to 128 bits if it was absent.
func (v *Vector) EnsureHigh() []int64 {
	if v.High == nil {
		v.allocateHigh()
		for row, low := range v.Data {
			v.High[row] = low >> 63
		}
	}
	return v.High
}

func (v *Vector) allocateHigh() { v.High, v.spareHigh = Sized(v.spareHigh, len(v.Data)), nil }

// HighAt returns the upper half of a numeric, or the months and days of an interval.
func (v *Vector) HighAt(row int) int64 {
	if v.High == nil {
		return v.Data[row] >> 63
	}
	return v.High[row]
}

// PackMonthsDays returns the High lane of an interval.
func PackMonthsDays(months, days int32) int64 { return int64(months)<<32 | int64(uint32(days)) }

// UnpackMonthsDays undoes PackMonthsDays.
func UnpackMonthsDays(high int64) (months, days int32) { return int32(high >> 32), int32(high) }

// Footprint returns the bytes of storage that v owns, to be charged to a memory budget.
func (v *Vector) Footprint() int64 {
	size := int64(8*cap(v.spareHigh) + cap(v.spareNulls))
	if !v.lanesBorrowed {
		size += int64(8*cap(v.Data) + 8*cap(v.High) + 2*cap(v.Scales) + cap(v.Nulls))
	}
	if !v.heapBorrowed {
		size += int64(cap(v.Bytes))
		if v.Elems != nil {
			size += v.Elems.Footprint()
		}
	}
	return size + v.merger.footprint()
}
