// Package codec writes and reads the small items that storage's formats are made of. It is not supported API.
package codec

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Checksum returns the CRC-32C of data.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// ErrMalformed reports bytes that passed their checksum but do not follow the format.
var ErrMalformed = sqlerr.New(sqlerr.DataCorrupted, "the database holds malformed data")

// Writer appends items to Bytes.
type Writer struct{ Bytes []byte }

// Byte writes one byte.
func (w *Writer) Byte(b byte) { w.Bytes = append(w.Bytes, b) }

// Bool writes one byte.
func (w *Writer) Bool(b bool) { w.Byte(byte(vector.BoolLane(b))) }

// Uint writes a varint.
func (w *Writer) Uint(n uint64) { w.Bytes = binary.AppendUvarint(w.Bytes, n) }

// Count writes a number that is not negative, as a varint.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Int writes a zigzag varint.
func (w *Writer) Int(n int64) { w.Bytes = binary.AppendVarint(w.Bytes, n) }

// Word writes eight bytes.
func (w *Writer) Word(n uint64) { w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes, n) }

// Text writes a length and the bytes.
func (w *Writer) Text(s string) {
	w.Count(len(s))
	w.Bytes = append(w.Bytes, s...)
}

// Type writes a type.
func (w *Writer) Type(t types.Type) {
	w.Byte(byte(t.Kind))
	w.Bool(t.Array)
	w.Byte(byte(t.Precision))
	w.Byte(byte(t.Scale))
	w.Count(int(t.Length))
}

// Value writes a value of a type that the reader will know.
func (w *Writer) Value(t types.Type, x vector.Value) {
	w.Bool(x.Null)
	switch {
	case x.Null:
	case t.Array:
		List(w, x.Elems, func(elem vector.Value) { w.Value(t.Elem(), elem) })
	case t.HoldsBytes():
		w.Text(x.Text)
	case t.Kind == types.NumericKind || t.Kind == types.IntervalKind:
		w.Int(x.Lane)
		w.Int(x.High)
		w.Uint(uint64(x.Scale))
	default:
		w.Int(x.Lane)
	}
}

// List writes a count and the items.
func List[T any](w *Writer, items []T, write func(T)) {
	w.Count(len(items))
	for _, item := range items {
		write(item)
	}
}

// Reader consumes what a Writer wrote. After a failure it yields zeros, so that one look at Err is enough.
type Reader struct {
	// Format is 1 for a catalog or a log record of that format version. Everything else reads alike in all formats.
	Format int

	rest   []byte
	failed bool
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// Require fails the reader unless ok, and reports whether all is still well.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.rest, r.failed = nil, true
	}
	return !r.failed
}

// Err returns ErrMalformed if anything failed.
func (r *Reader) Err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// End is Err for a reader that should have consumed everything.
func (r *Reader) End() error {
	r.Require(len(r.rest) == 0)
	return r.Err()
}

// Take returns the next n bytes without copying them, or nil if there are fewer.
func (r *Reader) Take(n int) []byte {
	if !r.Require(0 <= n && n <= len(r.rest)) {
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if taken := r.Take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// Bool reads one byte.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if !r.Require(size > 0) {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Count reads a number from zero to most.
func (r *Reader) Count(most int) int {
	if n := r.Uint(); r.Require(most >= 0 && n <= uint64(most)) {
		return int(n)
	}
	return 0
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Word reads eight bytes.
func (r *Reader) Word() uint64 {
	if taken := r.Take(8); taken != nil {
		return binary.LittleEndian.Uint64(taken)
	}
	return 0
}

// Text reads a length and the bytes.
func (r *Reader) Text() string { return string(r.Take(r.Count(len(r.rest)))) }

// Scale reads a numeric's scale.
func (r *Reader) Scale() int8 { return int8(r.Count(types.MaxPrecision)) }

// Type reads a type.
func (r *Reader) Type() types.Type {
	t := types.Type{Kind: types.Kind(r.Byte()), Array: r.Bool(), Precision: int8(r.Byte()), Scale: int8(r.Byte())}
	t.Length = int32(r.Count(math.MaxInt32))
	if !r.Require(t.Kind.Valid()) {
		return types.Unknown
	}
	return t
}

// Value reads a value of type t.
func (r *Reader) Value(t types.Type) vector.Value {
	x := vector.Value{Type: t, Null: r.Bool()}
	switch {
	case x.Null:
	case t.Array:
		x.Elems = ReadList(r, func() vector.Value { return r.Value(t.Elem()) })
	case t.HoldsBytes():
		x.Text = r.Text()
	case t.Kind == types.NumericKind || t.Kind == types.IntervalKind:
		x.Lane, x.High, x.Scale = r.Int(), r.Int(), int16(r.Count(types.MaxScale))
	default:
		x.Lane = r.Int()
	}
	return x
}

// Each reads a count, and calls read that often or until the reader fails. An item takes at least a byte.
func (r *Reader) Each(read func()) {
	for n := r.Count(len(r.rest)); n > 0 && !r.failed; n-- {
		read()
	}
}

// ReadList reads what List wrote.
func ReadList[T any](r *Reader, read func() T) []T {
	var items []T
	r.Each(func() { items = append(items, read()) })
	return items
}
