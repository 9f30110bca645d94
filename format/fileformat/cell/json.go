package cell

import (
	"bytes"
	"encoding/json"
	"math"
	"time"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// AppendJSON appends a row's value as JSON, on one line.
func AppendJSON(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	switch t := v.Type; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.Array:
		dst = append(dst, '[')
		from, to := vector.SpanBounds(v.Data[row])
		for element := from; element < to; element++ {
			if element > from {
				dst = append(dst, ',')
			}
			dst = AppendJSON(dst, v.Elems, element, zone)
		}
		return append(dst, ']')
	case t.Kind == types.BoolKind:
		return append(dst, [...]string{"false", "true"}[v.Data[row]&1]...)
	case t.Kind == types.JSONKind:
		for _, b := range v.Text(row) {
			if b == '\n' || b == '\r' { // valid JSON has these only between tokens
				b = ' '
			}
			dst = append(dst, b)
		}
		return dst
	case t.HoldsBytes():
		return AppendJSONString(dst, v.Text(row))
	case t.IsNumber() && (!t.IsFloat() || math.Abs(v.Floats()[row]) <= math.MaxFloat64):
		return textio.Append(dst, v, row, zone)
	}
	from := len(dst)
	dst = textio.Append(append(dst, '"'), v, row, zone)
	// RFC 3339 wants a T before the time, and minutes in an offset.
	if space := bytes.IndexByte(dst[from:], ' '); space >= 0 && (v.Type.Kind == types.TimestampKind || v.Type.Kind == types.TimestampTZKind) {
		dst[from+space] = 'T'
		if sign := dst[len(dst)-len("+00")]; v.Type.Kind == types.TimestampTZKind && (sign == '+' || sign == '-') {
			dst = append(dst, ":00"...)
		}
	}
	return append(dst, '"')
}

// appendArrayLiteral respells a JSON array as a SQL one.
func appendArrayLiteral(dst, array []byte) ([]byte, error) {
	var elements []json.RawMessage
	if json.Unmarshal(array, &elements) != nil {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a JSON array")
	}
	dst = append(dst, '{')
	for i, element := range elements {
		if i > 0 {
			dst = append(dst, ',')
		}
		if string(element) == "null" {
			dst = append(dst, "NULL"...)
			continue
		}
		var text string
		if json.Unmarshal(element, &text) != nil {
			text = string(element)
		}
		dst = append(dst, '"')
		for _, b := range []byte(text) {
			if b == '"' || b == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, b)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}'), nil
}

// AppendJSONString appends text, which is UTF-8, as a JSON string.
func AppendJSONString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b == '\n':
			dst = append(dst, `\n`...)
		case b == '\t':
			dst = append(dst, `\t`...)
		case b == '\r':
			dst = append(dst, `\r`...)
		case b < ' ' || b == utf8.RuneSelf-1:
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
