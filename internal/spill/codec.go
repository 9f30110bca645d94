package spill

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/minidb/minidb/internal/value/vector"
)

// An encoded batch is its number of rows and then its columns. A column is a word of flags and scale, its lanes,
// and what it has of High, Scales, Nulls and contents. Lanes are stored as differences from the least, in the fewest of
// 1, 2, 4 or 8 bytes. The lane of a text or an array is its length. Everything is padded to whole words,
// in the byte order of the machine: only the process that wrote a file reads it.
const (
	hasHigh = 1 << (8 + iota)
	hasScales
	hasNulls
	wordBytes = 8
)

// Encode appends rows from to to of a batch to dst, whose length must be a multiple of eight.
func Encode(dst []byte, batch *vector.Batch, from, to int) []byte {
	dst = appendWord(dst, int64(to-from))
	for _, column := range batch.Cols {
		dst = encodeVector(dst, column, from, to)
	}
	return dst
}

// Decode replaces the rows of batch by those encoded at the start of src, and returns the rest of src.
func Decode(batch *vector.Batch, src []byte) []byte {
	rows, src := readWord(src)
	batch.Len = int(rows)
	for _, column := range batch.Cols {
		src = decodeVector(column, src, batch.Len)
	}
	return src
}

func encodeVector(dst []byte, v *vector.Vector, from, to int) []byte {
	header := int64(v.Scale) | hasHigh*vector.BoolLane(v.High != nil) | hasNulls*vector.BoolLane(v.Nulls != nil)
	header |= hasScales * vector.BoolLane(v.Scales != nil)
	dst = appendWord(dst, header)
	switch {
	case v.Type.Array:
		dst = encodeArrays(dst, v, from, to)
	case v.Type.HoldsBytes():
		dst = encodeTexts(dst, v, from, to)
	default:
		dst = encodeLanes(dst, v.Data[from:to])
	}
	if v.High != nil {
		dst = encodeLanes(dst, v.High[from:to])
	}
	if v.Scales != nil {
		var scales []int16
		dst, scales = extend[int16](dst, to-from)
		copy(scales, v.Scales[from:to])
	}
	if v.Nulls != nil {
		var nulls []bool
		dst, nulls = extend[bool](dst, to-from)
		copy(nulls, v.Nulls[from:to])
	}
	return dst
}

func decodeVector(v *vector.Vector, src []byte, rows int) []byte {
	header, src := readWord(src)
	v.Resize(rows)
	v.Scale = int8(header)
	switch {
	case v.Type.Array:
		total, rest := decodeSpans(v.Data, src)
		src = decodeVector(v.Elems, rest, total)
	case v.Type.HoldsBytes():
		total, rest := decodeSpans(v.Data, src)
		var contents []byte
		contents, src = take[byte](rest, total)
		v.Bytes = append(v.Bytes, contents...)
	default:
		src = decodeLanes(v.Data, src)
	}
	if header&hasHigh != 0 {
		src = decodeLanes(v.EnsureHigh(), src)
	}
	if header&hasScales != 0 {
		var scales []int16
		scales, src = take[int16](src, rows)
		copy(v.EnsureScales(), scales)
	}
	if header&hasNulls != 0 {
		var nulls []bool
		nulls, src = take[bool](src, rows)
		copy(v.EnsureNulls(), nulls)
	}
	return src
}

func encodeTexts(dst []byte, v *vector.Vector, from, to int) []byte {
	dst, lengths := extend[uint32](dst, to-from)
	total := 0
	for i := range lengths {
		lengths[i] = 0
		if !v.IsNull(from + i) {
			lengths[i] = uint32(len(v.Text(from + i)))
			total += int(lengths[i])
		}
	}
	dst, contents := extend[byte](dst, total)
	for i, length := range lengths {
		contents = contents[copy(contents[:length], v.Text(from+i)):]
	}
	return dst
}

func encodeArrays(dst []byte, v *vector.Vector, from, to int) []byte {
	dst, lengths := extend[uint32](dst, to-from)
	var places []int32
	for i := range lengths {
		first, end := vector.SpanBounds(v.Data[from+i])
		if v.IsNull(from + i) {
			end = first
		}
		for lengths[i] = uint32(end - first); first < end; first++ {
			places = append(places, int32(first))
		}
	}
	elements := vector.New(v.Type.Elem())
	elements.Gather(v.Elems, places)
	return encodeVector(dst, elements, 0, len(places))
}

func decodeSpans(spans []int64, src []byte) (total int, rest []byte) {
	lengths, rest := take[uint32](src, len(spans))
	for i, length := range lengths {
		spans[i] = vector.Span(total, int(length))
		total += int(length)
	}
	return total, rest
}

func encodeLanes(dst []byte, lanes []int64) []byte {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, lane := range lanes {
		least, greatest = min(least, lane), max(greatest, lane)
	}
	switch spread := uint64(greatest - least); {
	case spread <= math.MaxUint8:
		return narrow[uint8](dst, lanes, least)
	case spread <= math.MaxUint16:
		return narrow[uint16](dst, lanes, least)
	case spread <= math.MaxUint32:
		return narrow[uint32](dst, lanes, least)
	}
	return narrow[uint64](dst, lanes, least)
}

func decodeLanes(lanes []int64, src []byte) []byte {
	width, src := readWord(src)
	switch width {
	case 1:
		return widen[uint8](lanes, src)
	case 2:
		return widen[uint16](lanes, src)
	case 4:
		return widen[uint32](lanes, src)
	}
	return widen[uint64](lanes, src)
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

func narrow[T unsigned](dst []byte, lanes []int64, least int64) []byte {
	dst, differences := extend[T](appendWord(appendWord(dst, int64(unsafe.Sizeof(T(0)))), least), len(lanes))
	for i, lane := range lanes {
		differences[i] = T(lane - least)
	}
	return dst
}

func widen[T unsigned](lanes []int64, src []byte) []byte {
	least, src := readWord(src)
	differences, rest := take[T](src, len(lanes))
	for i, difference := range differences {
		lanes[i] = least + int64(difference)
	}
	return rest
}

func appendWord(dst []byte, word int64) []byte {
	return binary.NativeEndian.AppendUint64(dst, uint64(word))
}

func readWord(src []byte) (int64, []byte) {
	return int64(binary.NativeEndian.Uint64(src)), src[wordBytes:]
}

func paddedSize[T unsigned | int16 | bool](n int) int {
	var element T
	return (n*int(unsafe.Sizeof(element)) + wordBytes - 1) &^ (wordBytes - 1)
}

// extend adds room for n elements to dst, and returns them too.
func extend[T unsigned | int16 | bool](dst []byte, n int) ([]byte, []T) {
	start, size := len(dst), paddedSize[T](n)
	dst = slices.Grow(dst, size)[:start+size]
	elements, _ := take[T](dst[start:], n)
	return dst, elements
}

// take returns the n elements at the start of src, without copying, and the rest of src.
func take[T unsigned | int16 | bool](src []byte, n int) ([]T, []byte) {
	rest := src[paddedSize[T](n):]
	if n == 0 {
		return nil, rest
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&src[0])), n), rest
}
