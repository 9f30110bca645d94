package vector

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/value/types"
)

// Value is one value that owns its contents: a constant, a parameter or a statistic. Rows never travel as Values.
type Value struct {
	Type types.Type
	Null bool
	// A timestamptz that came from Go has a clock of its own, ClockOffset seconds east of UTC. A vector does not keep it.
	OwnClock    bool
	Scale       int16
	ClockOffset int32
	Lane        int64
	High        int64 // for a numeric always the upper half, so -1 where Lane alone holds a negative one
	Text        string
	Elems       []Value
}

// OnOwnClock returns the timestamp that x's own clock shows, or the array of them. If x has no such clock, it returns x and false.
func (x Value) OnOwnClock() (Value, bool) {
	const microsPerSecond = 1e6
	if x.OwnClock {
		return Value{Type: types.Timestamp, Lane: x.Lane + int64(x.ClockOffset)*microsPerSecond}, true
	}
	if !slices.ContainsFunc(x.Elems, func(elem Value) bool { return elem.OwnClock }) {
		return x, false
	}
	array := Value{Type: types.Timestamp.ArrayOf(), Elems: make([]Value, len(x.Elems))}
	for i, elem := range x.Elems {
		array.Elems[i], _ = elem.OnOwnClock()
		array.Elems[i].Type = types.Timestamp // also for a NULL
	}
	return array, true
}

// Null returns the NULL of a type.
func Null(t types.Type) Value { return Value{Type: t, Null: true} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value { return Value{Type: types.Bool, Lane: BoolLane(b)} }

// IntValue returns a bigint.
func IntValue(n int64) Value { return Value{Type: types.Int8, Lane: n} }

// FloatValue returns a double precision number.
func FloatValue(f float64) Value { return Value{Type: types.Float8, Lane: int64(math.Float64bits(f))} }

// TextValue returns a text.
func TextValue(s string) Value { return Value{Type: types.Text, Text: s} }

// RawValue returns bytes from a Go program, which like a literal take the type that their place needs.
// Unlike one they need not be text, and have no escapes as a bytea. See textio.ReadRaw.
func RawValue(bytes string) Value { return Value{Type: types.Unknown, Text: bytes, Lane: 1} }

// IsRaw reports whether x came from RawValue.
func (x Value) IsRaw() bool { return x.Type == types.Unknown && x.Lane == 1 && !x.Null }

// Float returns a real or double precision value.
func (x Value) Float() float64 { return math.Float64frombits(uint64(x.Lane)) }

// Vector returns a vector whose one row is x.
func (x Value) Vector() (*Vector, error) {
	v := New(x.Type)
	return v, v.Fill(x, 1)
}

// Value returns a copy of a row.
func (v *Vector) Value(row int) Value {
	x := Value{Type: v.Type}
	switch {
	case v.IsNull(row):
		x.Null = true
	case v.Type.Array:
		from, to := SpanBounds(v.Data[row])
		x.Elems = make([]Value, to-from)
		for i := range x.Elems {
			x.Elems[i] = v.Elems.Value(from + i)
		}
	case v.Type.HoldsBytes():
		x.Text = string(v.Text(row))
	case v.Type.Kind == types.NumericKind || v.Type.Kind == types.IntervalKind:
		x.Lane, x.High, x.Scale = v.Data[row], v.HighAt(row), int16(v.ScaleAt(row))
	default:
		x.Lane = v.Data[row]
	}
	return x
}

// FillNull replaces v's rows by n NULLs.
func (v *Vector) FillNull(n int) {
	v.Reset()
	v.AppendNulls(n)
	v.Const = true
}

// Fill replaces v's rows by n copies of x.
func (v *Vector) Fill(x Value, n int) error {
	if x.Null {
		v.FillNull(n)
		return nil
	}
	v.Reset()
	if err := v.AppendValue(x); err != nil {
		return err
	}
	lane, high := v.Data[0], v.HighAt(0)
	v.Data = Sized(v.Data, n)
	fill(v.Data, lane)
	if v.High != nil {
		v.High = Sized(v.High, n)
		fill(v.High, high)
	}
	if v.Scales != nil {
		v.Scales = Sized(v.Scales, n)
		fill(v.Scales, x.Scale)
	}
	v.Const = true
	return nil
}

// AppendValue adds a row.
func (v *Vector) AppendValue(x Value) error {
	if x.Null {
		v.AppendNulls(1)
		return nil
	}
	src := Vector{Type: v.Type, Data: []int64{x.Lane}}
	switch {
	case v.Type.Array:
		src.Data[0], src.Elems = Span(0, len(x.Elems)), New(v.Type.Elem())
		for _, elem := range x.Elems {
			if err := src.Elems.AppendValue(elem); err != nil {
				return err
			}
		}
	case v.Type.HoldsBytes():
		if len(x.Text) > MaxLength {
			return ErrTooLong
		}
		src.Data[0], src.Bytes = Span(0, len(x.Text)), []byte(x.Text)
	case v.Type.Kind == types.IntervalKind:
		src.High = []int64{x.High}
	case v.Type.Kind == types.NumericKind && x.Scale > types.MaxPrecision:
		src.High, src.Scales = []int64{x.High}, []int16{x.Scale}
	case v.Type.Kind == types.NumericKind:
		src.Scale = int8(x.Scale)
		if x.High != x.Lane>>63 {
			src.High = []int64{x.High}
		}
	}
	return v.Append(&src)
}
