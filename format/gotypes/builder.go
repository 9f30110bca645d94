package gotypes

import (
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Builder fills a vector with Go values, which it converts as an assignment would.
// A value that already suits the vector is stored without reflection or allocation.
type Builder struct {
	Vector *vector.Vector

	scalar    types.Kind // UnknownKind for an array
	converter converter
	zone      *datetime.Zone
}

// NewBuilder returns a builder of t without its modifiers. Times without a zone are those of location.
func NewBuilder(t types.Type, location *time.Location) *Builder {
	t = t.Base()
	b := &Builder{Vector: vector.New(t), converter: converter{to: t, zone: location}, zone: datetime.NewZone(location)}
	if !t.Array {
		b.scalar = t.Kind
	}
	return b
}

// Start empties the vector, and gives it so many rows to be set.
func (b *Builder) Start(rows int) {
	b.Vector.Resize(rows)
	clear(b.Vector.Data)
}

// Set stores a value in a row.
func (b *Builder) Set(row int, x any) error {
	stored := false
	switch x := x.(type) {
	case int:
		stored = b.setInt(row, int64(x))
	case int64:
		stored = b.setInt(row, x)
	case int32:
		stored = b.setInt(row, int64(x))
	case float64:
		stored = b.setFloat(row, x)
	case string:
		stored = b.setString(row, x)
	case bool:
		stored = b.setBool(row, x)
	case time.Time:
		stored = b.setTime(row, x)
	case *int:
		stored = x != nil && b.setInt(row, int64(*x))
	case *int64:
		stored = x != nil && b.setInt(row, *x)
	case *float64:
		stored = x != nil && b.setFloat(row, *x)
	case *string:
		stored = x != nil && b.setString(row, *x)
	case *time.Time:
		stored = x != nil && b.setTime(row, *x)
	}
	if stored {
		return nil
	}
	return b.convert(row, reflect.ValueOf(x))
}

// setPlain is Set for an addressable value whose type has no Value method.
func (b *Builder) setPlain(row int, x reflect.Value) error {
	stored := false
	switch x.Kind() {
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		stored = b.setInt(row, x.Int())
	case reflect.Float64:
		stored = b.setFloat(row, x.Float())
	case reflect.String:
		stored = b.setString(row, x.String())
	case reflect.Bool:
		stored = b.setBool(row, x.Bool())
	case reflect.Struct:
		t, isTime := reflect.TypeAssert[time.Time](x)
		stored = isTime && b.setTime(row, t)
	}
	if stored {
		return nil
	}
	return b.convert(row, x)
}

func (b *Builder) setInt(row int, n int64) bool {
	switch b.scalar {
	case types.Int8Kind:
	case types.Int4Kind:
		if n != int64(int32(n)) {
			return false
		}
	case types.Int2Kind:
		if n != int64(int16(n)) {
			return false
		}
	case types.Float8Kind:
		return b.setFloat(row, float64(n))
	case types.NumericKind:
		decimal.Set(b.Vector, row, decimal.FromInt(n))
		return true
	default:
		return false
	}
	b.Vector.Data[row] = n
	return true
}

func (b *Builder) setFloat(row int, f float64) bool {
	switch b.scalar {
	case types.Float8Kind:
		b.Vector.Floats()[row] = f
		return true
	case types.NumericKind:
		const castDigits = 15
		number, err := decimal.FromFloat(f, castDigits)
		if err == nil {
			decimal.Set(b.Vector, row, number)
		}
		return err == nil
	}
	return false
}

func (b *Builder) setString(row int, text string) bool {
	if b.scalar == types.NumericKind {
		number, err := decimal.Parse(text)
		decimal.Set(b.Vector, row, number)
		return err == nil
	}
	if b.scalar == types.NumericKind {
		number, err := decimal.Parse(text)
		if err == nil {
			decimal.Set(b.Vector, row, number)
		}
		return err == nil
	}
	if b.scalar != types.TextKind {
		return false
	}
	// A repeated text shares the bytes of the row before, which every later copy then notices too.
	// Keys differ most in their last byte, which is cheaper to compare.
	heap := b.Vector.Bytes
	if row > 0 && text != "" && len(heap) > 0 && heap[len(heap)-1] == text[len(text)-1] && b.Vector.BorrowString(row-1) == text {
		b.Vector.Data[row] = b.Vector.Data[row-1]
		return true
	}
	if !isShortASCII(text) && textio.CheckText(text) != nil {
		return false
	}
	b.Vector.SetString(row, text)
	return true
}

// isShortASCII settles the usual text faster than the calls of a full check.
func isShortASCII(text string) bool {
	const short = 16
	if len(text) > short {
		return false
	}
	var all byte
	for i := range len(text) {
		all |= text[i] | (text[i] - 1) // a zero byte sets the top bit too
	}
	return all < utf8.RuneSelf
}

func (b *Builder) setBool(row int, truth bool) bool {
	if b.scalar != types.BoolKind {
		return false
	}
	b.Vector.Data[row] = vector.BoolLane(truth)
	return true
}

func (b *Builder) setTime(row int, t time.Time) bool {
	micros, err := microsOf(t)
	if err == nil && b.scalar == types.TimestampKind {
		micros, err = datetime.CheckTimestamp(b.zone.ToLocal(micros))
	} else if b.scalar != types.TimestampTZKind {
		return false
	}
	b.Vector.Data[row] = micros
	return err == nil
}

func (b *Builder) convert(row int, x reflect.Value) error {
	value, err := valueOf(x, 0)
	if err == nil {
		value, err = b.converter.convert(value)
	}
	switch v := b.Vector; {
	case err != nil:
		return err
	case value.Null:
		v.SetNull(row)
	case v.Type.Array:
		v.Data[row] = vector.Span(v.Elems.Len(), len(value.Elems))
		for _, elem := range value.Elems {
			if err := v.Elems.AppendValue(elem); err != nil {
				return err
			}
		}
	case v.Type.HoldsBytes():
		v.SetString(row, value.Text)
	case v.Type.Kind == types.NumericKind:
		decimal.Set(v, row, decimal.Of(value))
	case v.Type.Kind == types.IntervalKind:
		v.Data[row], v.High[row] = value.Lane, value.High
	default:
		v.Data[row] = value.Lane
	}
	return nil
}
