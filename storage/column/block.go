// Package column encodes and decodes blocks of one column's values, and summarises them.
// docs/file-format.md describes the bytes. It is not supported API.
package column

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
)

// BlockRows is the most rows in a block: one block decodes to one batch.
const BlockRows = 4096

// The flags in a block's first byte.
const (
	hasNulls byte = 1 << iota
	hasHigh
	hasScales
)

// Encoder writes blocks. It holds only scratch space, and its zero value is ready.
type Encoder struct {
	lane, scaled, differences, runValues, runLengths []int64
}

// Plain writes v as a block that stands alone.
func (e *Encoder) Plain(w *codec.Writer, v *vector.Vector) { e.block(w, v, false) }

// Coded writes the codes of v as a block, which needs v's dictionary to be read.
func (e *Encoder) Coded(w *codec.Writer, v *vector.Vector) { e.block(w, v, true) }

func (e *Encoder) block(w *codec.Writer, v *vector.Vector, coded bool) {
	var flags byte
	if v.HasNulls() {
		flags |= hasNulls
	}
	if needsHigh(v) {
		flags |= hasHigh
	}
	if v.Scales != nil {
		flags |= hasScales
	}
	w.Byte(flags)
	if flags&hasNulls != 0 {
		writeNulls(w, v.Nulls)
	}
	switch t := v.Type; {
	case t.Array:
		e.arrays(w, v)
	case t.HoldsBytes() && !coded:
		e.texts(w, v)
	case t.IsFloat():
		e.floats(w, e.patched(v.Data, v.Nulls))
	case t.Kind == types.NumericKind:
		w.Byte(byte(v.Scale))
		fallthrough
	default:
		e.ints(w, e.patched(v.Data, v.Nulls))
	}
	if flags&hasHigh != 0 {
		e.ints(w, e.patched(v.High, v.Nulls))
	}
	if flags&hasScales != 0 {
		e.scales(w, v.Scales)
	}
}

func (e *Encoder) scales(w *codec.Writer, scales []int16) {
	e.lane = vector.Sized(e.lane, len(scales))
	for row, scale := range scales {
		e.lane[row] = int64(scale)
	}
	e.ints(w, e.lane)
}

func needsHigh(v *vector.Vector) bool {
	for row, high := range v.High {
		if high != v.Data[row]>>63 && !v.IsNull(row) {
			return true
		}
	}
	return v.Type.Is(types.IntervalKind)
}

// patched returns lane with each NULL row given a neighbour's value, so that it neither widens a frame nor ends a run.
func (e *Encoder) patched(lane []int64, nulls []bool) []int64 {
	if nulls == nil {
		return lane
	}
	var neighbour int64
	if first := slices.Index(nulls, false); first >= 0 {
		neighbour = lane[first]
	}
	e.lane = vector.Sized(e.lane, len(lane))
	for row, n := range lane {
		if !nulls[row] {
			neighbour = n
		}
		e.lane[row] = neighbour
	}
	return e.lane
}

func writeNulls(w *codec.Writer, nulls []bool) {
	for eight := range slices.Chunk(nulls, 8) {
		var packed byte
		for bit, null := range eight {
			packed |= byte(vector.BoolLane(null)) << bit
		}
		w.Byte(packed)
	}
}

// lengths writes the length of each row's text or array, zero for a NULL.
func (e *Encoder) lengths(w *codec.Writer, v *vector.Vector) []int64 {
	e.lane = vector.Sized(e.lane, v.Len())
	for row, span := range v.Data {
		if v.Dict != nil {
			span = v.Dict.Spans[span]
		}
		if v.IsNull(row) {
			span = 0
		}
		e.lane[row] = span & vector.MaxLength
	}
	e.ints(w, e.lane)
	return e.lane
}

func (e *Encoder) texts(w *codec.Writer, v *vector.Vector) {
	lengths, total := e.lengths(w, v), int64(0)
	for _, length := range lengths {
		total += length
	}
	w.Bytes = slices.Grow(w.Bytes, int(total))
	for row, length := range lengths {
		if length > 0 {
			w.Bytes = append(w.Bytes, v.Text(row)...)
		}
	}
}

func (e *Encoder) arrays(w *codec.Writer, v *vector.Vector) {
	e.lengths(w, v)
	// A clone holds exactly the rows' elements, in order.
	e.Plain(w, v.Clone().Elems)
}

const (
	// maxScaled bounds the integers that stand for doubles, as the vector conversion needs.
	maxScaled = 1 << 51
	// maxDecimals is the most decimal places that are tried. Measurements and prices have few.
	maxDecimals = 9
	rawFloats   = 0xff
)

// floats writes doubles as integers over a power of ten if that gives back every bit, and otherwise as their bits.
func (e *Encoder) floats(w *codec.Writer, lane []int64) {
	e.scaled = vector.Sized(e.scaled, len(lane))
	for decimals := range maxDecimals + 1 {
		if scaleExactly(e.scaled, lane, math.Pow10(decimals)) {
			w.Byte(byte(decimals))
			e.ints(w, e.scaled)
			return
		}
	}
	w.Byte(rawFloats)
	e.ints(w, lane)
}

func scaleExactly(scaled, lane []int64, factor float64) bool {
	for row, bits := range lane {
		rounded := math.RoundToEven(math.Float64frombits(uint64(bits)) * factor)
		n := int64(rounded)
		if !(math.Abs(rounded) < maxScaled) || math.Float64bits(float64(n)/factor) != uint64(bits) {
			return false
		}
		scaled[row] = n
	}
	return true
}

// Decoder reads blocks. It holds only scratch space, and its zero value is ready.
type Decoder struct{ runValues, runLengths, lane []int64 }

// Block replaces v's rows by those of a block, and leaves v independent of the block's bytes.
// dict is that of a coded block, and otherwise nil. After the reader has failed, v must not be used.
func (d *Decoder) Block(r *codec.Reader, v *vector.Vector, rows int, dict *vector.Dictionary) {
	v.Resize(rows)
	flags := r.Byte()
	if flags&hasNulls != 0 {
		readNulls(r, v.EnsureNulls())
	}
	constant := false
	switch t := v.Type; {
	case t.Array:
		if total := d.spans(r, v.Data); r.Require(total <= vector.MaxLength) {
			d.Block(r, v.Elems, total, nil)
		}
	case t.HoldsBytes() && dict == nil:
		v.Bytes = append(v.Bytes, r.Take(d.spans(r, v.Data))...)
	case t.IsFloat():
		decimals := r.Byte()
		constant = d.ints(r, v.Data)
		if decimals != rawFloats {
			divide(v.Data, math.Pow10(int(decimals)))
		}
	case t.Kind == types.NumericKind:
		v.Scale = r.Scale()
		fallthrough
	default:
		v.Dict, constant = dict, d.ints(r, v.Data)
	}
	if flags&hasHigh != 0 {
		constant = d.ints(r, v.EnsureHigh()) && constant
	}
	if flags&hasScales != 0 && r.Require(v.Type.Is(types.NumericKind)) {
		d.scales(r, v.EnsureScales())
	}
	v.Const = constant && flags&(hasNulls|hasScales) == 0
}

func (d *Decoder) scales(r *codec.Reader, scales []int16) {
	d.lane = vector.Sized(d.lane, len(scales))
	d.ints(r, d.lane)
	for row, scale := range d.lane {
		r.Require(0 <= scale && scale <= types.MaxScale)
		scales[row] = int16(scale)
	}
}

// spans reads lengths, turns them into consecutive spans, and returns their total.
func (d *Decoder) spans(r *codec.Reader, lane []int64) (total int) {
	d.ints(r, lane)
	var all int64
	for row, length := range lane {
		lane[row] = vector.Span(total, int(length))
		total += int(length)
		all |= length
	}
	r.Require(uint64(all) <= vector.MaxLength)
	return total
}

func readNulls(r *codec.Reader, nulls []bool) {
	out := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nulls))), len(nulls))
	for _, packed := range r.Take((len(nulls) + 7) / 8) {
		// Byte i of the product keeps bit i, and the sum carries it to the top of that byte.
		eight := (uint64(packed)*0x0101010101010101&0x8040201008040201 + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101
		if len(out) < 8 {
			for i := range out {
				out[i] = byte(eight >> (8 * i))
			}
			return
		}
		binary.LittleEndian.PutUint64(out, eight)
		out = out[8:]
	}
}
