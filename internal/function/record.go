package function

import (
	"bytes"
	"encoding/binary"

	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Record returns the function that makes a record of fields of the given types. See types.SplitRecord.
func Record(fields []types.Type) *Scalar {
	newFunc := func(env *Env) rowFunc {
		var field []byte
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
			start := len(dst)
			for _, arg := range args {
				dst = appendFieldKey(dst, arg, row)
			}
			keyLength := len(dst) - start
			dst = append(dst, '(')
			for i, arg := range args {
				if i > 0 {
					dst = append(dst, ',')
				}
				if !arg.IsNull(row) {
					field = textio.Append(field[:0], arg, row, env.Zone)
					dst = appendFieldText(dst, field)
				}
			}
			return binary.BigEndian.AppendUint32(append(dst, ')'), uint32(keyLength)), nil
		})
	}
	return &Scalar{Name: "ROW", Args: fields, Result: types.Record, Volatility: Stable, NewKernel: everyRow(newFunc)}
}

// appendFieldText quotes a field where PostgreSQL does.
func appendFieldText(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, "\"\\(), \t\n\r\v\f") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// The first byte of a field's key. An array's end is less than a further element, and NULL is greater than any value.
const (
	endOfArray = iota
	valueFollows
	nullField
)

// appendFieldKey appends bytes that compare as a row of v does, and of which none are the beginning of another's.
func appendFieldKey(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, nullField)
	}
	dst = append(dst, valueFollows)
	if v.Type.Array {
		from, to := vector.SpanBounds(v.Data[row])
		for element := from; element < to; element++ {
			dst = appendFieldKey(dst, v.Elems, element)
		}
		return append(dst, endOfArray)
	}
	switch v.Type.Describe().Layout {
	case types.IntegerLayout:
		return binary.BigEndian.AppendUint64(dst, order.IntegerKey(v.Data[row]))
	case types.FloatLayout:
		return binary.BigEndian.AppendUint64(dst, order.FloatKey(v.Floats()[row]))
	case types.DecimalLayout:
		return jsontext.AppendKey(dst, textio.Append(nil, v, row, nil)) // its text is a number of JSON's
	case types.IntervalLayout:
		days, micros := vector.IntervalLength(v.High[row], v.Data[row])
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, order.IntegerKey(days)), uint64(micros))
	}
	// Two zeros end the bytes, so a zero among them is followed by a one.
	return append(append(dst, bytes.ReplaceAll(v.AppendKey(nil, row), []byte{0}, []byte{0, 1})...), 0, 0)
}
