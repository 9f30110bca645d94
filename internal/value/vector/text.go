package vector

import (
	"unsafe"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	spanLengthBits = 30
	// MaxLength is the most bytes in a text, and the most elements in an array: what a span can hold.
	MaxLength = 1<<spanLengthBits - 1
	// maxHeap is the most bytes or elements behind one vector.
	maxHeap = 1 << (63 - spanLengthBits)
)

// ErrTooLong reports a text or an array beyond MaxLength, or a column of them that outgrew its spans.
var ErrTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large")

// Span packs a stretch of Bytes or Elems into a lane. The length must not exceed MaxLength.
func Span(offset, length int) int64 { return int64(offset)<<spanLengthBits | int64(length) }

// SpanBounds returns where a span begins and ends.
func SpanBounds(span int64) (from, to int) {
	from = int(span >> spanLengthBits)
	return from, from + int(span&MaxLength)
}

// Text returns the bytes of a row. They belong to the vector.
func (v *Vector) Text(row int) []byte {
	if v.Dict != nil {
		return v.Dict.Text(v.Data[row])
	}
	from, to := SpanBounds(v.Data[row])
	return v.Bytes[from:to:to]
}

// BorrowString returns a row's text without copying it. The string is valid only while v is unchanged.
func (v *Vector) BorrowString(row int) string {
	text := v.Text(row)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// SetText copies text, of at most MaxLength bytes, into a row of a vector that has no dictionary.
func (v *Vector) SetText(row int, text []byte) {
	v.Data[row] = Span(len(v.Bytes), len(text))
	v.Bytes = append(v.Bytes, text...)
}

// SetString is SetText for a string.
func (v *Vector) SetString(row int, text string) {
	v.Data[row] = Span(len(v.Bytes), len(text))
	v.Bytes = append(v.Bytes, text...)
}

// FinishText gives a row the bytes that were appended to Bytes since it was from bytes long.
func (v *Vector) FinishText(row, from int) error {
	if len(v.Bytes)-from > MaxLength || len(v.Bytes) >= maxHeap {
		return ErrTooLong
	}
	v.Data[row] = Span(from, len(v.Bytes)-from)
	return nil
}

// Flatten replaces the codes of a vector that the caller owns by spans.
func (v *Vector) Flatten() {
	if v.Dict == nil {
		return
	}
	for row, code := range v.Data {
		v.Data[row] = v.Dict.Spans[code]
	}
	// The clipped capacity makes the next append copy the dictionary's bytes rather than write into them.
	v.Bytes = v.Dict.Bytes[:len(v.Dict.Bytes):len(v.Dict.Bytes)]
	v.Dict, v.heapBorrowed = nil, true
}
