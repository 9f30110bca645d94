package textio

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// JSONStyle writes values as JSON. Its fields are what to_json, COPY and the command's output differ in.
type JSONStyle struct {
	jsontext.Escapes
	// ISOTimestamps asks for "2024-03-01T12:00:00+01:00" in place of "2024-03-01 12:00:00+01".
	ISOTimestamps bool
	// AppendDocument copies a value that is JSON already.
	AppendDocument func(dst, document []byte) []byte
}

// StandardJSON is the style of PostgreSQL's to_json.
var StandardJSON = &JSONStyle{
	Escapes:        jsontext.Standard,
	ISOTimestamps:  true,
	AppendDocument: func(dst, document []byte) []byte { return append(dst, document...) },
}

// Append writes a row, which may be NULL.
func (s *JSONStyle) Append(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	if !v.Type.Array || v.IsNull(row) {
		return s.appendScalar(dst, v, v.Type, row, zone)
	}
	dst = append(dst, '[')
	from, to := vector.SpanBounds(v.Data[row])
	for element := from; element < to; element++ {
		if element > from {
			dst = append(dst, ',')
		}
		dst = s.appendScalar(dst, v.Elems, v.Type.Elem(), element, zone)
	}
	return append(dst, ']')
}

func (s *JSONStyle) appendScalar(dst []byte, v *vector.Vector, t types.Type, row int, zone *time.Location) []byte {
	form := t.Describe().JSON
	switch {
	case v.IsNull(row):
		return append(dst, "null"...)
	case form == types.JSONBoolean:
		return strconv.AppendBool(dst, v.Data[row] != 0)
	case form == types.JSONDocument:
		return s.AppendDocument(dst, v.Text(row))
	case t.HoldsText():
		return s.AppendString(dst, v.Text(row))
	}
	start := len(dst)
	dst = appendScalar(dst, v, t, row, zone)
	// NaN and Infinity end in a letter, and JSON has no such numbers.
	if form == types.JSONNumber && dst[len(dst)-1] <= '9' {
		return dst
	}
	if s.ISOTimestamps && form == types.JSONTimestamp {
		dst = withISOSeparators(dst, start)
	}
	return s.QuoteTail(dst, start)
}

// QuoteTail turns dst[start:] into a JSON string.
func (s *JSONStyle) QuoteTail(dst []byte, start int) []byte {
	end := len(dst)
	dst = s.AppendString(dst, dst[start:end])
	return slices.Replace(dst, start, end)
}

// withISOSeparators puts a T into the timestamp at dst[start:], and minutes into its offset.
func withISOSeparators(dst []byte, start int) []byte {
	space := bytes.IndexByte(dst[start:], ' ')
	if space < 0 { // infinity
		return dst
	}
	dst[start+space] = 'T'
	end := len(bytes.TrimSuffix(dst, []byte(" BC")))
	if sign := dst[end-len("+01")]; sign == '+' || sign == '-' {
		return slices.Insert(dst, end, ':', '0', '0')
	}
	return dst
}
