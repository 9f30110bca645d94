package vector

import (
	"bytes"
	"cmp"
	"math/bits"
	"sync"

	"github.com/minidb/minidb/internal/value/types"
)

// Compare orders row i of a and row j of b, which have the same kind, as ORDER BY does: NULL equals NULL and is last.
// It serves every type one pair at a time; hot loops specialise.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return int(BoolLane(aNull) - BoolLane(bNull))
	}
	switch t := a.Type; {
	case t.OrdersAsInteger():
		return cmp.Compare(a.Data[i], b.Data[j])
	case t.Array:
		return compareArrays(a, i, b, j)
	case t.IsFloat():
		return CompareFloats(a.Floats()[i], b.Floats()[j])
	case t.Kind == types.NumericKind:
		return compareNumerics(a, i, b, j)
	case t.Kind == types.IntervalKind:
		aDays, aMicros := IntervalLength(a.High[i], a.Data[i])
		bDays, bMicros := IntervalLength(b.High[j], b.Data[j])
		return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aMicros, bMicros))
	case t.OrdersByKey():
		return compareByKey(t.Describe().Key, a.Text(i), b.Text(j))
	}
	return bytes.Compare(a.Text(i), b.Text(j))
}

// keyBuffers spare a comparison two allocations.
var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

func compareByKey(appendKey func(dst, held []byte) []byte, a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	buffer := keyBuffers.Get().(*[]byte)
	defer keyBuffers.Put(buffer)
	first := appendKey((*buffer)[:0], a)
	*buffer = appendKey(first, b)
	return bytes.Compare((*buffer)[:len(first)], (*buffer)[len(first):])
}

// AppendKey appends bytes that compare as a row does. The vector's type holds bytes, and the row is not NULL.
func (v *Vector) AppendKey(dst []byte, row int) []byte {
	if appendKey := v.Type.Describe().Key; appendKey != nil {
		return appendKey(dst, v.Text(row))
	}
	return append(dst, v.Text(row)...)
}

// SetKeys makes v a vector of bytea that holds the keys of src's rows, so that code for plain bytes can order or group those.
func (v *Vector) SetKeys(src *Vector) {
	v.Type = types.Bytea
	v.Resize(src.Len())
	v.MergeNulls(src)
	for row, lane := range src.Data {
		from := len(v.Bytes)
		switch {
		case src.IsNull(row):
			v.Data[row] = 0
		case row > 0 && lane == src.Data[row-1] && !src.IsNull(row-1):
			v.Data[row] = v.Data[row-1]
		default:
			v.Bytes = src.AppendKey(v.Bytes, row)
			v.Data[row] = Span(from, min(len(v.Bytes)-from, MaxLength))
		}
	}
}

// CodesIdentify reports whether v has a dictionary, and its rows are equal exactly where their codes are.
func (v *Vector) CodesIdentify() bool { return v.Dict != nil && !v.Type.OrdersByKey() }

// CodesOrder reports whether v has a dictionary, and its codes compare as its rows do.
func (v *Vector) CodesOrder() bool { return v.CodesIdentify() && v.Dict.Sorted }

// CompareFloats orders floats as PostgreSQL does: NaN equals NaN and is greater than any number.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

const microsPerDay = 86_400_000_000

// IntervalLength returns what intervals are compared by: whole days, at 30 to a month, and a remainder that is not negative.
func IntervalLength(high, micros int64) (days, remainder int64) {
	months, ownDays := UnpackMonthsDays(high)
	days, remainder = 30*int64(months)+int64(ownDays)+micros/microsPerDay, micros%microsPerDay
	if remainder < 0 {
		return days - 1, remainder + microsPerDay
	}
	return days, remainder
}

// IntervalMicros returns an interval's length as one number, by which intervals compare, and whether that fits 63 bits.
// It sums in 128 bits, so equal intervals get the same answer however their fields differ.
func IntervalMicros(high, micros int64) (length int64, fits bool) {
	months, ownDays := UnpackMonthsDays(high)
	days := 30*int64(months) + int64(ownDays)
	upper, lower := bits.Mul64(uint64(days), microsPerDay)
	lower, carry := bits.Add64(lower, uint64(micros), 0)
	// Both steps took a negative operand for one that is 2^64 greater.
	top := int64(upper+carry) - days>>63&microsPerDay + micros>>63
	length = int64(lower)
	return length, (top^length>>63)|(top^length>>62) == 0
}

func compareArrays(a *Vector, i int, b *Vector, j int) int {
	aFrom, aTo := SpanBounds(a.Data[i])
	bFrom, bTo := SpanBounds(b.Data[j])
	for k := range min(aTo-aFrom, bTo-bFrom) {
		if order := Compare(a.Elems, aFrom+k, b.Elems, bFrom+k); order != 0 {
			return order
		}
	}
	return cmp.Compare(aTo-aFrom, bTo-bFrom)
}

// BoolLane returns the lane of a boolean. It compiles without a branch.
func BoolLane(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
