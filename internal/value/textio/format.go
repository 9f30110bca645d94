// Package textio writes values as PostgreSQL prints them, and reads them as it reads them. It is not supported API.
//
// A nil time zone is UTC.
package textio

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Append writes a row that is not NULL.
func Append(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	if v.Type.Array {
		return appendArray(dst, v, row, zone)
	}
	return appendScalar(dst, v, v.Type, row, zone)
}

// AppendElement writes one of an array vector's Elems that is not NULL, without quotes.
func AppendElement(dst []byte, array *vector.Vector, element int, zone *time.Location) []byte {
	return appendScalar(dst, array.Elems, array.Type, element, zone)
}

// appendScalar takes the type apart from the vector, since borrowed elements need not have their array's modifiers.
func appendScalar(dst []byte, v *vector.Vector, t types.Type, row int, zone *time.Location) []byte {
	switch lane := v.Data[row]; t.Describe().Text {
	case types.BoolText:
		return append(dst, "ft"[lane&1])
	case types.IntegerText:
		return strconv.AppendInt(dst, lane, 10)
	case types.RealText:
		return AppendFloat(dst, v.Floats()[row], 32)
	case types.DoubleText:
		return AppendFloat(dst, v.Floats()[row], 64)
	case types.DecimalText:
		return decimal.At(v, row).Append(dst, t.Scale)
	case types.DateText:
		return datetime.AppendDate(dst, lane)
	case types.TimeText:
		return datetime.AppendTime(dst, lane)
	case types.TimestampText:
		return datetime.AppendTimestamp(dst, lane)
	case types.InstantText:
		return datetime.NewZone(zone).AppendTimestamp(dst, lane)
	case types.IntervalText:
		return datetime.IntervalAt(v, row).Append(dst)
	case types.PlainText, types.JSONText, types.NormalJSONText:
		return append(dst, v.Text(row)...)
	case types.RecordText:
		_, text := types.SplitRecord(v.Text(row))
		return append(dst, text...)
	case types.HexText:
		return hex.AppendEncode(append(dst, `\x`...), v.Text(row))
	case types.UUIDText:
		return appendUUID(dst, v.Text(row))
	case types.HostText:
		return inet.AppendText(dst, inet.Of(v.Text(row)), false)
	case types.NetworkText:
		return inet.AppendText(dst, inet.Of(v.Text(row)), true)
	}
	panic(t.Missing("text"))
}

// Format returns the text of a value, or NULL.
func Format(x vector.Value, zone *time.Location) string {
	v, err := x.Vector()
	switch {
	case err != nil:
		return err.Error()
	case x.Null:
		return "NULL"
	}
	return string(Append(nil, v, 0, zone))
}

// AppendFloat writes the fewest digits that read back as the same float of 32 or 64 bits.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	small, large := 1e-4, 1e15
	if bitSize == 32 {
		small, large = float64(float32(small)), 1e6
	}
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f != 0 && magnitude < small || magnitude >= large:
		return appendScientific(dst, f, bitSize)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
}

// appendScientific adds digits where the fewest lie just halfway to the next float. Those would read back
// only thanks to the rule for ties, on which PostgreSQL does not rely. Only large integers can be such.
func appendScientific(dst []byte, f float64, bitSize int) []byte {
	const leastTie, mostTie, mostDigits = 1 << 24, 1e41, 17
	text := strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	if magnitude := math.Abs(f); magnitude < leastTie || magnitude > mostTie || bitSize == 64 && magnitude < 1<<53 {
		return text
	}
	for decimals := 1; decimals < mostDigits && !isStrictlyNearest(string(text[len(dst):]), f, bitSize); decimals++ {
		text = strconv.AppendFloat(dst, f, 'e', decimals, bitSize)
	}
	return text
}

// isStrictlyNearest reports whether a large integer is nearer to f than to any other float.
func isStrictlyNearest(number string, f float64, bitSize int) bool {
	const exactBits = 160
	n, _, _ := big.ParseFloat(number, 10, exactBits, big.ToNearestEven)
	mantissaBits := uint(53)
	if bitSize == 32 {
		mantissaBits = 24
	}
	rounded, _ := new(big.Float).SetPrec(mantissaBits).Set(n).Float64()
	return rounded == f && n.MinPrec() != mantissaBits+1
}

func appendArray(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	from, to := vector.SpanBounds(v.Data[row])
	if v.Type.Alias == types.VectorAlias {
		return append(dst, strings.Trim(fmt.Sprint(v.Elems.Data[from:to]), "[]")...)
	}
	dst = append(dst, '{')
	for i := from; i < to; i++ {
		if i > from {
			dst = append(dst, ',')
		}
		if v.Elems.IsNull(i) {
			dst = append(dst, "NULL"...)
			continue
		}
		start := len(dst)
		dst = AppendElement(dst, v, i, zone)
		if text := dst[start:]; len(text) == 0 || bytes.ContainsAny(text, `{},"\`+spaces) || bytes.EqualFold(text, []byte("null")) {
			dst = appendQuoted(dst[:start], string(text))
		}
	}
	return append(dst, '}')
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}
