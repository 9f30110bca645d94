package pgwire

import (
	"bytes"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var errEncoding = sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)

// Decode reads a value of the type with an OID. Nil data is NULL.
func Decode(oid uint32, data []byte, isBinary bool, zone *time.Location) (vector.Value, error) {
	info, ok := lookup(oid)
	switch {
	case !ok:
		return vector.Value{}, sqlerr.New(sqlerr.FeatureNotSupported, "the type with OID %d is not supported", oid)
	case data == nil:
		return vector.Null(info.sqlType), nil
	case isBinary:
		return decodeBinary(info, data)
	}
	return decodeText(info.sqlType, data, zone)
}

func decodeText(t types.Type, data []byte, zone *time.Location) (vector.Value, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return vector.Value{}, errEncoding
	}
	return textio.Parse(string(data), t, zone)
}

func malformed(info TypeInfo) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format for type %s", FormatType(info.OID, -1))
}

func decodeBinary(info TypeInfo, data []byte) (value vector.Value, err error) {
	value.Type = info.sqlType
	switch t, form := value.Type, value.Type.Describe().Binary; {
	case t.Array:
		return decodeArray(info, data)
	case form == types.DecimalBinary:
		return decodeNumeric(info, data)
	case form == types.AddressBinary:
		return decodeAddress(info, data)
	case form == types.TextBinary:
		return decodeText(t, data, nil)
	case form == types.VersionedTextBinary && bytes.HasPrefix(data, []byte{textVersion}):
		return decodeText(t, data[1:], nil)
	case form == types.HeldBinary && (info.Size < 0 || len(data) == int(info.Size)):
		return vector.Value{Type: t, Text: string(data)}, nil
	case len(data) != int(info.Size):
		return value, malformed(info)
	case form == types.IntervalBinary:
		value.High = vector.PackMonthsDays(int32(order.Uint32(data[12:])), int32(order.Uint32(data[8:])))
		data = data[:8]
	}
	value.Lane, err = decodeLane(info, data)
	return value, err
}

func decodeLane(info TypeInfo, data []byte) (int64, error) {
	lane := int64(int8(data[0]))
	for _, b := range data[1:] {
		lane = lane<<8 | int64(b)
	}
	if info.OID == oidOID {
		return int64(uint32(lane)), nil
	}
	switch info.sqlType.Describe().Binary {
	case types.BoolBinary:
		return vector.BoolLane(lane != 0), nil
	case types.RealBinary:
		return vector.FloatValue(float64(math.Float32frombits(uint32(lane)))).Lane, nil
	case types.TimeBinary:
		if lane < 0 || lane > datetime.Day {
			return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
		}
	case types.DateBinary:
		switch lane {
		case math.MaxInt32:
			return datetime.Infinity, nil
		case math.MinInt32:
			return datetime.NegativeInfinity, nil
		}
		return datetime.CheckDate(lane + epochDays)
	case types.TimestampBinary:
		if !isInfinite(lane) {
			return datetime.CheckTimestamp(min(lane, datetime.MaxTimestamp-epochMicros+1) + epochMicros)
		}
	}
	return lane, nil
}

// decodeNumeric goes through text, which checks the range and keeps the scale.
func decodeNumeric(info TypeInfo, data []byte) (vector.Value, error) {
	const headerLength = 8
	if len(data) < headerLength || len(data) != headerLength+2*int(order.Uint16(data)) {
		return vector.Value{}, malformed(info)
	}
	weight, sign, scale := int(int16(order.Uint16(data[2:]))), order.Uint16(data[4:]), int(order.Uint16(data[6:]))
	digits := data[headerLength:]
	text := []byte("+0")
	switch sign {
	case numericPositive:
	case numericNegative:
		text[0] = '-'
	default:
		return vector.Value{}, sqlerr.Unsupported("a numeric that is NaN or infinite")
	}
	point := 0
	for power := max(weight, 0); power >= -(scale+digitWidth-1)/digitWidth; power-- {
		var digit uint16
		if at := 2 * (weight - power); at >= 0 && at < len(digits) {
			digit = order.Uint16(digits[at:])
		}
		if digit >= digitBase {
			return vector.Value{}, malformed(info)
		}
		text = fmt.Appendf(text, "%04d", digit)
		if power == 0 {
			text = append(text, '.')
			point = len(text)
		}
	}
	return textio.Parse(string(text[:point+scale]), types.Numeric, nil)
}

func decodeArray(info TypeInfo, data []byte) (vector.Value, error) {
	const headerLength, dimensionLength = 12, 8
	array := vector.Value{Type: info.sqlType}
	if len(data) < headerLength {
		return array, malformed(info)
	}
	dimensions, count := order.Uint32(data), 0
	element, ok := lookup(order.Uint32(data[8:]))
	data = data[headerLength:]
	switch {
	case !ok || element.sqlType != array.Type.Elem():
		return array, sqlerr.New(sqlerr.DatatypeMismatch, "binary data has the wrong element type for %s", array.Type)
	case dimensions > 1:
		return array, sqlerr.Unsupported("an array of more than one dimension")
	case dimensions == 1 && len(data) < dimensionLength:
		return array, malformed(info)
	case dimensions == 1 && order.Uint32(data) > 0 && order.Uint32(data[4:]) != 1:
		return array, sqlerr.Unsupported("an array whose first subscript is not 1")
	case dimensions == 1:
		count, data = int(order.Uint32(data)), data[dimensionLength:]
	}
	for range count {
		var item []byte
		item, data, ok = cutCounted(data)
		if !ok {
			return array, malformed(info)
		}
		value, err := Decode(element.OID, item, true, nil)
		if err != nil {
			return array, err
		}
		array.Elems = append(array.Elems, value)
	}
	if len(data) > 0 {
		return array, malformed(info)
	}
	return array, nil
}

// cutCounted takes a value that follows its length. A NULL is nil.
func cutCounted(data []byte) (item, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	length, data := order.Uint32(data), data[4:]
	if length == nullLength {
		return nil, data, true
	}
	if int(length) > len(data) {
		return nil, nil, false
	}
	return data[:length], data[length:], true
}
