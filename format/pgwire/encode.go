package pgwire

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// PostgreSQL counts time from 2000-01-01.
const (
	epochDays   = 10957
	epochMicros = epochDays * 86_400_000_000
)

const (
	nullLength  = math.MaxUint32 // -1
	textVersion = 1              // the first byte of a binary jsonb

	// A binary numeric is a list of digits in base 10000.
	digitWidth      = 4
	digitBase       = 10000
	numericPositive = 0x0000
	numericNegative = 0x4000
)

var order = binary.BigEndian

// encoder appends a row's value, which is not NULL.
type encoder func(dst []byte, v *vector.Vector, row int) []byte

// RowEncoder writes rows as DataRow messages and binary COPY hold them.
type RowEncoder struct{ columns []encoder }

// NewRowEncoder returns an encoder that writes each field as text or, where isBinary says so, in binary.
func NewRowEncoder(fields []types.Field, isBinary func(field int) bool, zone *time.Location) *RowEncoder {
	e := &RowEncoder{columns: make([]encoder, len(fields))}
	asText := func(dst []byte, v *vector.Vector, row int) []byte { return textio.Append(dst, v, row, zone) }
	for i, field := range fields {
		e.columns[i] = asText
		if isBinary(i) && field.Type.Alias != types.VectorAlias {
			e.columns[i] = binaryEncoder(field.Type)
		}
	}
	return e
}

// Append appends the number of values, and then each with its length.
func (e *RowEncoder) Append(dst []byte, batch *vector.Batch, row int) []byte {
	dst = order.AppendUint16(dst, uint16(len(e.columns)))
	for i, encode := range e.columns {
		dst = appendCounted(dst, encode, batch.Cols[i], row)
	}
	return dst
}

func appendCounted(dst []byte, encode encoder, v *vector.Vector, row int) []byte {
	dst = order.AppendUint32(dst, nullLength)
	if v.IsNull(row) {
		return dst
	}
	start := len(dst)
	dst = encode(dst, v, row)
	order.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func binaryEncoder(t types.Type) encoder {
	if t.Array {
		return arrayEncoder(t.Elem())
	}
	switch t.Describe().Binary {
	case types.BoolBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte { return append(dst, byte(v.Data[row])) }
	case types.Int2Binary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return order.AppendUint16(dst, uint16(v.Data[row]))
		}
	case types.Int4Binary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return order.AppendUint32(dst, uint32(v.Data[row]))
		}
	case types.LaneBinary, types.TimeBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return order.AppendUint64(dst, uint64(v.Data[row]))
		}
	case types.RealBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return order.AppendUint32(dst, math.Float32bits(float32(v.Floats()[row])))
		}
	case types.DecimalBinary:
		return appendNumeric
	case types.DateBinary:
		return appendDate
	case types.TimestampBinary:
		return appendTimestamp
	case types.IntervalBinary:
		return appendInterval
	case types.TextBinary, types.HeldBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Text(row)...) }
	case types.VersionedTextBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return append(append(dst, textVersion), v.Text(row)...)
		}
	case types.RecordBinary:
		return func(dst []byte, v *vector.Vector, row int) []byte { return textio.Append(dst, v, row, nil) }
	case types.AddressBinary:
		return appendAddress
	}
	panic(t.Missing("binary"))
}

func isInfinite(lane int64) bool { return lane == math.MinInt64 || lane == math.MaxInt64 }

func appendDate(dst []byte, v *vector.Vector, row int) []byte {
	days := v.Data[row]
	if isInfinite(days) {
		return order.AppendUint32(dst, uint32(days>>32))
	}
	return order.AppendUint32(dst, uint32(days-epochDays))
}

func appendTimestamp(dst []byte, v *vector.Vector, row int) []byte {
	micros := v.Data[row]
	if !isInfinite(micros) {
		micros -= epochMicros
	}
	return order.AppendUint64(dst, uint64(micros))
}

func appendInterval(dst []byte, v *vector.Vector, row int) []byte {
	months, days := vector.UnpackMonthsDays(v.High[row])
	return order.AppendUint32(order.AppendUint32(order.AppendUint64(dst, uint64(v.Data[row])), uint32(days)), uint32(months))
}

// appendNumeric regroups the digits of the text form, so that both forms show the same scale.
func appendNumeric(dst []byte, v *vector.Vector, row int) []byte {
	start := len(dst)
	dst = textio.Append(dst, v, row, time.UTC)
	text, negative := bytes.CutPrefix(dst[start:], []byte("-"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))

	var storage [2*types.MaxPrecision/digitWidth + 2]uint16 // enough, but for a tiny value's leading zeros
	wholeDigits := (len(whole) + digitWidth - 1) / digitWidth
	digits := append(storage[:0], make([]uint16, wholeDigits+(len(fraction)+digitWidth-1)/digitWidth)...)
	for i := range len(digits) * digitWidth {
		digit := &digits[i/digitWidth]
		*digit *= 10
		if at := i - wholeDigits*digitWidth; at < 0 && len(whole)+at >= 0 {
			*digit += uint16(whole[len(whole)+at] - '0')
		} else if at >= 0 && at < len(fraction) {
			*digit += uint16(fraction[at] - '0')
		}
	}
	weight := wholeDigits - 1
	for len(digits) > 0 && digits[len(digits)-1] == 0 {
		digits = digits[:len(digits)-1]
	}
	for len(digits) > 0 && digits[0] == 0 {
		digits, weight = digits[1:], weight-1
	}
	if len(digits) == 0 {
		weight = 0
	}
	sign := uint16(numericPositive)
	if negative {
		sign = numericNegative
	}
	dst = dst[:start]
	for _, word := range [...]uint16{uint16(len(digits)), uint16(weight), sign, uint16(len(fraction))} {
		dst = order.AppendUint16(dst, word)
	}
	for _, digit := range digits {
		dst = order.AppendUint16(dst, digit)
	}
	return dst
}

func arrayEncoder(element types.Type) encoder {
	encode, oid := binaryEncoder(element), Describe(element).OID
	return func(dst []byte, v *vector.Vector, row int) []byte {
		from, to := vector.SpanBounds(v.Data[row])
		hasNulls := v.Elems.Nulls != nil && slices.Contains(v.Elems.Nulls[from:to], true)
		dst = order.AppendUint32(dst, uint32(vector.BoolLane(from < to))) // dimensions
		dst = order.AppendUint32(dst, uint32(vector.BoolLane(hasNulls)))
		dst = order.AppendUint32(dst, oid)
		if from < to {
			const lowerBound = 1
			dst = order.AppendUint32(order.AppendUint32(dst, uint32(to-from)), lowerBound)
		}
		for i := from; i < to; i++ {
			dst = appendCounted(dst, encode, v.Elems, i)
		}
		return dst
	}
}
