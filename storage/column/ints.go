package column

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
)

// The encodings of a lane of integers. All arithmetic wraps.
const (
	framed byte = iota // a frame of the values
	deltas             // the first value, and a frame of the differences
	runs               // a count, a frame of the runs' values, and a frame of their lengths
)

const (
	// minRunRows is the mean length from which runs decode about as fast as a frame.
	minRunRows = 16
	// minDeltaSaving is the bytes a row that differences must save to be worth a second pass.
	minDeltaSaving = 2
)

// frame describes numbers as base + step*x, where x is unsigned and width bytes wide.
// Whole bytes cost some space against packed bits, but widen with one instruction.
type frame struct {
	base  int64
	step  uint64
	width int
}

func widthOf(span uint64) int {
	return [...]int{0, 1, 2, 4, 4, 8, 8, 8, 8}[(bits.Len64(span)+7)/8]
}

func frameOf(lane []int64) frame {
	if len(lane) == 0 {
		return frame{step: 1}
	}
	least, greatest := lane[0], lane[0]
	for _, n := range lane {
		least, greatest = min(least, n), max(greatest, n)
	}
	span := uint64(greatest - least)
	plain := frame{base: least, step: 1, width: widthOf(span)}
	if plain.width <= 1 {
		return plain
	}
	// A common factor is usual: times in whole seconds are held in microseconds.
	step := newDivisor(span)
	for _, n := range lane {
		if x := uint64(n - least); step.quotient(x) > step.greatest {
			step = newDivisor(gcd(step.value, x))
			if widthOf(span/step.value) == plain.width {
				return plain
			}
		}
	}
	return frame{base: least, step: step.value, width: widthOf(span / step.value)}
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// divisor divides its multiples by multiplying with an inverse modulo 2^64, which is many times faster.
type divisor struct {
	value    uint64
	twos     int
	inverse  uint64 // of the odd part
	greatest uint64 // of any true quotient
}

func newDivisor(value uint64) divisor {
	twos := bits.TrailingZeros64(value)
	odd := value >> twos
	inverse := odd // right in three bits, and each of Newton's steps doubles that
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return divisor{value: value, twos: twos, inverse: inverse, greatest: math.MaxUint64 / value}
}

// quotient returns x / value if that is whole, and otherwise a number above greatest.
func (d *divisor) quotient(x uint64) uint64 { return bits.RotateLeft64(x*d.inverse, -d.twos) }

func (f frame) write(w *codec.Writer, lane []int64) {
	w.Byte(byte(f.width))
	w.Int(f.base)
	if f.width == 0 {
		return
	}
	w.Uint(f.step)
	// Each number is stored as eight bytes, of which the next overwrites the excess.
	at := len(w.Bytes)
	out := slices.Grow(w.Bytes, len(lane)*f.width+8)[:at+len(lane)*f.width+8]
	step := newDivisor(f.step)
	for _, n := range lane {
		binary.LittleEndian.PutUint64(out[at:], step.quotient(uint64(n-f.base)))
		at += f.width
	}
	w.Bytes = out[:at]
}

// ints writes a lane in the encoding that suits it.
func (e *Encoder) ints(w *codec.Writer, lane []int64) {
	values := frameOf(lane)
	if values.width == 0 {
		w.Byte(framed)
		values.write(w, lane)
		return
	}
	e.differences = vector.Sized(e.differences, len(lane)-1)
	changes := 0
	for i := range e.differences {
		e.differences[i] = lane[i+1] - lane[i]
		changes += int(vector.BoolLane(lane[i+1] != lane[i]))
	}
	if (changes+1)*minRunRows <= len(lane) {
		e.runs(w, lane)
		return
	}
	if steps := frameOf(e.differences); steps.width == 0 || steps.width+minDeltaSaving <= values.width {
		w.Byte(deltas)
		w.Int(lane[0])
		steps.write(w, e.differences)
		return
	}
	w.Byte(framed)
	values.write(w, lane)
}

func (e *Encoder) runs(w *codec.Writer, lane []int64) {
	values, lengths := e.runValues[:0], e.runLengths[:0]
	start := 0
	for i := 1; i <= len(lane); i++ {
		if i == len(lane) || lane[i] != lane[start] {
			values, lengths, start = append(values, lane[start]), append(lengths, int64(i-start)), i
		}
	}
	e.runValues, e.runLengths = values, lengths
	w.Byte(runs)
	w.Count(len(values))
	frameOf(values).write(w, values)
	frameOf(lengths).write(w, lengths)
}

func readFrame(r *codec.Reader) frame {
	f := frame{width: r.Count(8), base: r.Int()}
	if f.width > 0 {
		f.step = r.Uint()
	}
	r.Require(f.width&(f.width-1) == 0)
	return f
}

func (f frame) expand(r *codec.Reader, lane []int64) {
	if f.width == 0 {
		ramp(lane, f.base, 0)
	} else if packed := r.Take(len(lane) * f.width); r.Err() == nil {
		widen(lane, packed, f.width, f.base, int64(f.step))
	}
}

// ints fills a lane, and reports whether it is known to be constant.
func (d *Decoder) ints(r *codec.Reader, lane []int64) (constant bool) {
	switch encoding := r.Byte(); {
	case encoding == framed:
		values := readFrame(r)
		values.expand(r, lane)
		return values.width == 0
	case encoding == deltas && len(lane) > 0:
		lane[0] = r.Int()
		if steps := readFrame(r); steps.width == 0 {
			ramp(lane, lane[0], steps.base)
		} else {
			steps.expand(r, lane[1:])
			accumulate(lane)
		}
	case encoding == runs:
		d.runs(r, lane)
	default:
		r.Require(false)
	}
	return false
}

func (d *Decoder) runs(r *codec.Reader, lane []int64) {
	count := r.Count(len(lane))
	d.runValues, d.runLengths = vector.Sized(d.runValues, count), vector.Sized(d.runLengths, count)
	readFrame(r).expand(r, d.runValues)
	readFrame(r).expand(r, d.runLengths)
	for i, length := range d.runLengths {
		if !r.Require(uint64(length) <= uint64(len(lane))) {
			return
		}
		// Filling whole vectors is faster, and the next run overwrites the excess.
		ramp(lane[:min(int(length+7)&^7, len(lane))], d.runValues[i], 0)
		lane = lane[length:]
	}
	r.Require(len(lane) == 0)
}
