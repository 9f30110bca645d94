package vector

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
)

// NoRow stands for a NULL row in the lists that GatherOrNull takes.
const NoRow = -1

// Gather replaces v's rows by the listed rows of src, another vector.
// Texts and elements are not copied: v is valid while src is unchanged.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Resize(len(rows))
	v.ShareHeap(src)
	gather(v.Data, src.Data, rows)
	if src.High != nil {
		if v.High == nil {
			v.allocateHigh()
		}
		gather(v.High, src.High, rows)
	}
	if src.Scales != nil {
		gather(v.EnsureScales(), src.Scales, rows)
	}
	if src.Nulls != nil {
		gather(v.EnsureNulls(), src.Nulls, rows)
	}
	v.Const = src.Const
}

func gather[T int64 | int16 | bool](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// GatherOrNull is Gather for a list that may hold NoRow.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) {
	if src.Len() == 0 {
		v.FillNull(len(rows))
		return
	}
	v.Resize(len(rows))
	v.ShareHeap(src)
	data, from, missing := v.Data[:len(rows)], src.Data, int32(0)
	for i, row := range rows {
		data[i] = from[row&^(row>>31)]
		missing |= row
	}
	if src.High != nil {
		high := v.EnsureHigh()
		for i, row := range rows {
			high[i] = src.High[max(row, 0)]
		}
	}
	if src.Scales != nil {
		scales := v.EnsureScales()
		for i, row := range rows {
			scales[i] = src.Scales[max(row, 0)]
		}
	}
	switch {
	case src.Nulls != nil:
		nulls := v.EnsureNulls()
		for i, row := range rows {
			nulls[i] = row < 0 || src.Nulls[row]
		}
	case missing < 0:
		nulls := v.EnsureNulls()[:len(rows)]
		for i, row := range rows {
			nulls[i] = row < 0
		}
	}
}

// Scatter replaces v's rows by n others: row places[i] is row i of src, and the rest are row filler of src,
// or NULL if that is NoRow. Like Gather it borrows from src.
func (v *Vector) Scatter(src *Vector, places []int32, n, filler int) {
	v.Resize(n)
	v.ShareHeap(src)
	scatter(v.Data, src.Data, places, src.Data[max(filler, 0)])
	if src.High != nil {
		scatter(v.EnsureHigh(), src.High, places, src.High[max(filler, 0)])
	}
	if src.Scales != nil {
		scatter(v.EnsureScales(), src.Scales, places, src.Scales[max(filler, 0)])
	}
	switch {
	case src.Nulls != nil:
		scatter(v.EnsureNulls(), src.Nulls, places, filler == NoRow || src.Nulls[filler])
	case filler == NoRow:
		nulls := v.EnsureNulls()
		fill(nulls, true)
		for _, place := range places {
			nulls[place] = false
		}
	}
}

func scatter[T int64 | int16 | bool](dst, src []T, places []int32, filler T) {
	fill(dst, filler)
	for i, place := range places {
		dst[place] = src[i]
	}
}

// Append copies all rows of src to the end of v. Like the other Append methods it needs a v that is empty or was
// filled by them, leaves v independent of src, and fails only if texts have no room.
// After a failure v must be reset.
func (v *Vector) Append(src *Vector) error { return v.AppendRange(src, 0, src.Len()) }

// AppendRange copies rows from to to of src to the end of v.
func (v *Vector) AppendRange(src *Vector, from, to int) error {
	first := v.extend(src, to-from)
	copy(v.Data[first:], src.Data[from:to])
	if src.High != nil {
		copy(v.High[first:], src.High[from:to])
	}
	if src.Scales != nil {
		copy(v.Scales[first:], src.Scales[from:to])
	}
	if src.Nulls != nil {
		copy(v.Nulls[first:], src.Nulls[from:to])
	}
	return v.adopt(src, first)
}

// AppendRows copies the listed rows of src to the end of v.
func (v *Vector) AppendRows(src *Vector, rows []int32) error {
	first := v.extend(src, len(rows))
	gather(v.Data[first:], src.Data, rows)
	if src.High != nil {
		gather(v.High[first:], src.High, rows)
	}
	if src.Scales != nil {
		gather(v.Scales[first:], src.Scales, rows)
	}
	if src.Nulls != nil {
		gather(v.Nulls[first:], src.Nulls, rows)
	}
	return v.adopt(src, first)
}

// AppendNulls adds n NULL rows.
func (v *Vector) AppendNulls(n int) {
	v.EnsureNulls()
	first := v.extend(v, n)
	clear(v.Data[first:])
	if v.High != nil {
		clear(v.High[first:])
	}
	fill(v.Nulls[first:], true)
}

// Clone returns a copy of v that shares nothing that can change.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type)
	// An empty vector has room for whatever another holds.
	_ = clone.Append(v)
	clone.Const = v.Const
	return clone
}

// Grow makes room for n more rows.
func (v *Vector) Grow(n int) { v.Data = slices.Grow(v.Data, n) }

// extend adds n rows, with every lane that src has, and returns the first.
func (v *Vector) extend(src *Vector, n int) (first int) {
	first = v.Len()
	if src.High != nil {
		v.EnsureHigh()
	}
	if src.Scales != nil {
		v.EnsureScales()
	}
	if src.Nulls != nil {
		v.EnsureNulls()
	}
	v.Data, v.Const = extended(v.Data, n), false
	if v.High != nil {
		v.High = extended(v.High, n)
	}
	if v.Scales != nil {
		v.Scales = extended(v.Scales, n)
		clear(v.Scales[first:])
	}
	if v.Nulls != nil {
		v.Nulls = extended(v.Nulls, n)
		clear(v.Nulls[first:])
	}
	return first
}

// extended doubles where append would add a quarter, since columns are built from many batches.
func extended[T int64 | int16 | bool](s []T, n int) []T {
	if len(s)+n > cap(s) {
		s = slices.Grow(s, max(n, len(s)))
	}
	return s[:len(s)+n]
}

// adopt makes the lanes from first on, which were copied from src, mean the same in v.
func (v *Vector) adopt(src *Vector, first int) error {
	switch {
	case first == v.Len():
		return nil
	case v.Type.Array:
		return v.adoptArrays(src, first)
	case v.Type.HoldsBytes():
		return v.adoptTexts(src, first)
	case v.Type.Kind == types.NumericKind:
		v.adoptNumerics(src, first)
	}
	return nil
}

func (v *Vector) adoptArrays(src *Vector, first int) error {
	if v.heapBorrowed {
		v.Elems, v.heapBorrowed = v.Elems.Clone(), false
	}
	for row := first; row < v.Len(); row++ {
		from, to := SpanBounds(v.Data[row])
		if v.IsNull(row) || from == to {
			v.Data[row] = 0
			continue
		}
		v.Data[row] = Span(v.Elems.Len(), to-from)
		if err := v.Elems.AppendRange(src.Elems, from, to); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vector) adoptTexts(src *Vector, first int) error {
	switch {
	case src.Dict != nil && (first == 0 || v.Dict == src.Dict):
		v.Dict = src.Dict
		return nil
	case src.Dict != nil && v.Dict != nil:
		v.mergeCodes(first, src.Dict)
		return nil
	case v.Dict != nil:
		all := v.Data
		v.Data = all[:first]
		v.Flatten()
		v.Data = all
	}
	heap := src.Bytes
	if src.Dict != nil {
		heap = src.Dict.Bytes
	}
	// Texts that are neighbours in the source, from start up to end, are copied together.
	bytes, start, end := v.Bytes, 0, 0
	previous, previousSpan := int64(-1), int64(0)
	for row := first; row < v.Len(); row++ {
		switch lane := v.Data[row]; {
		case v.IsNull(row):
			v.Data[row] = 0
		case lane == previous:
			v.Data[row] = previousSpan
		default:
			previous = lane
			if src.Dict != nil {
				lane = src.Dict.Spans[lane]
			}
			from, to := SpanBounds(lane)
			if from != end {
				bytes, start = append(bytes, heap[start:end]...), from
			}
			previousSpan, end = Span(len(bytes)+from-start, to-from), to
			v.Data[row] = previousSpan
		}
	}
	v.Bytes = append(bytes, heap[start:end]...)
	if len(v.Bytes) >= maxHeap {
		return ErrTooLong
	}
	return nil
}

// fill doubles what it has written, since copy moves many elements at a time.
func fill[T int64 | int16 | bool](s []T, value T) {
	const seed = 16
	for i := range min(len(s), seed) {
		s[i] = value
	}
	for done := seed; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}
