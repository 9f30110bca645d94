package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const (
	microsPerDay = 86_400_000_000
	// The first and last days that a timestamp can fall on, from 1970.
	firstDay, lastDay = -2_440_588, 106_751_990
)

var errOutOfRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date or time out of range")

// decoder fills a vector, which has a row for each value, from a page's or a dictionary's values.
type decoder func(dst *vector.Vector, values *encoding.Values) error

// scalarType returns the SQL type of a leaf, with a nil decoder if minidb has none for it.
func scalarType(t parquet.Type) (types.Type, decoder) {
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.NullType:
		return types.Text, decodeNulls
	case *format.IntType:
		return integerType(logical)
	case *format.DecimalType:
		if logical.Precision < 1 || logical.Precision > types.MaxPrecision || logical.Scale < 0 || logical.Scale > logical.Precision {
			return types.Numeric, nil
		}
		return types.Type{Kind: types.NumericKind, Precision: int8(logical.Precision), Scale: int8(logical.Scale)}, decodeDecimals
	case *format.DateType:
		return types.Date, decodeDates
	case *format.TimeType:
		return types.Time, timeDecoder(logical.Unit, 0, microsPerDay)
	case *format.TimestampType:
		decode := timeDecoder(logical.Unit, firstDay*microsPerDay, lastDay*microsPerDay)
		if logical.IsAdjustedToUTC {
			return types.TimestampTZ, decode
		}
		return types.Timestamp, decode
	case *format.JsonType:
		return types.JSON, bytesDecoder(appendJSON)
	case *format.UUIDType:
		return types.UUID, bytesDecoder(appendUUID)
	case *format.StringType, *format.EnumType:
		return types.Text, bytesDecoder(appendString)
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return types.Interval, decodeIntervals
	}
	return physicalType(t.Kind())
}

func physicalType(kind parquet.Kind) (types.Type, decoder) {
	switch kind {
	case parquet.Boolean:
		return types.Bool, decodeBooleans
	case parquet.Int32:
		return types.Int4, decodeIntegers
	case parquet.Int64:
		return types.Int8, decodeIntegers
	case parquet.Int96:
		return types.Timestamp, decodeImpalaTimestamps
	case parquet.Float:
		return types.Float4, decodeFloats
	case parquet.Double:
		return types.Float8, decodeDoubles
	}
	return types.Bytea, bytesDecoder(func(dst, value []byte) ([]byte, error) { return append(dst, value...), nil })
}

func integerType(t *format.IntType) (types.Type, decoder) {
	switch {
	case t.BitWidth == 8, t.BitWidth == 16 && t.IsSigned:
		return types.Int2, decodeIntegers
	case t.BitWidth == 16, t.BitWidth == 32 && t.IsSigned:
		return types.Int4, decodeIntegers
	case t.IsSigned:
		return types.Int8, decodeIntegers
	case t.BitWidth == 32:
		return types.Int8, decodeUint32s
	}
	return types.Type{Kind: types.NumericKind, Precision: 20}, decodeUint64s
}

func decodeNulls(dst *vector.Vector, _ *encoding.Values) error {
	dst.FillNull(dst.Len())
	return nil
}

func decodeBooleans(dst *vector.Vector, values *encoding.Values) error {
	bits := values.Boolean()
	for i := range dst.Data {
		dst.Data[i] = int64(bits[i/8] >> (i % 8) & 1)
	}
	return nil
}

func decodeIntegers(dst *vector.Vector, values *encoding.Values) error {
	if values.Kind() == encoding.Int64 {
		copy(dst.Data, values.Int64()[:dst.Len()])
		return nil
	}
	for i, value := range values.Int32()[:dst.Len()] {
		dst.Data[i] = int64(value)
	}
	return nil
}

func decodeUint32s(dst *vector.Vector, values *encoding.Values) error {
	for i, value := range values.Int32()[:dst.Len()] {
		dst.Data[i] = int64(uint32(value))
	}
	return nil
}

func decodeUint64s(dst *vector.Vector, values *encoding.Values) error {
	copy(dst.Data, values.Int64()[:dst.Len()])
	if slices.ContainsFunc(dst.Data, func(lane int64) bool { return lane < 0 }) {
		clear(dst.EnsureHigh())
	}
	return nil
}

func decodeFloats(dst *vector.Vector, values *encoding.Values) error {
	floats := dst.Floats()
	for i, value := range values.Float()[:dst.Len()] {
		floats[i] = float64(value)
	}
	return nil
}

// decodeHalfFloats reads IEEE 754's 16 bits: a sign, five of exponent and ten of fraction.
func decodeHalfFloats(dst *vector.Vector, values *encoding.Values) error {
	const fractionBits, bias, special = 10, 15, 31
	at, floats := byteStrings(values), dst.Floats()
	for i := range floats {
		bits := binary.LittleEndian.Uint16(at(i))
		exponent, fraction := int(bits>>fractionBits&special), float64(bits&(1<<fractionBits-1))
		switch {
		case exponent == 0:
			floats[i] = math.Ldexp(fraction, 1-bias-fractionBits)
		case exponent < special:
			floats[i] = math.Ldexp(1<<fractionBits+fraction, exponent-bias-fractionBits)
		case fraction == 0:
			floats[i] = math.Inf(1)
		default:
			floats[i] = math.NaN()
			continue
		}
		if bits>>15 != 0 {
			floats[i] = -floats[i]
		}
	}
	return nil
}

func decodeDoubles(dst *vector.Vector, values *encoding.Values) error {
	copy(dst.Floats(), values.Double()[:dst.Len()])
	return nil
}

// decodeDates takes the extremes for infinity, as DuckDB writes it.
func decodeDates(dst *vector.Vector, values *encoding.Values) error {
	const lastDate = 2_145_042_905 // 5874897-12-31
	for i, days := range values.Int32()[:dst.Len()] {
		dst.Data[i] = int64(days)
		switch {
		case days == math.MaxInt32:
			dst.Data[i] = math.MaxInt64
		case days <= -math.MaxInt32:
			dst.Data[i] = math.MinInt64
		case days < firstDay || days > lastDate:
			return errOutOfRange
		}
	}
	return nil
}

func timeDecoder(unit format.TimeUnit, least, most int64) decoder {
	_, millis := unit.Value.(*format.MilliSeconds)
	_, nanos := unit.Value.(*format.NanoSeconds)
	return func(dst *vector.Vector, values *encoding.Values) error {
		if err := decodeIntegers(dst, values); err != nil {
			return err
		}
		for i, value := range dst.Data {
			switch {
			case least < 0 && value == math.MaxInt64:
				continue
			case least < 0 && value <= -math.MaxInt64:
				dst.Data[i] = math.MinInt64
				continue
			case nanos:
				value = value/1000 + value%1000>>63
			case millis && (value < least/1000 || value > most/1000):
				return errOutOfRange
			case millis:
				value *= 1000
			}
			dst.Data[i] = value
			if value < least || value > most {
				return errOutOfRange
			}
		}
		return nil
	}
}

// decodeImpalaTimestamps reads nanoseconds within a Julian day, as Spark and Hive write them.
func decodeImpalaTimestamps(dst *vector.Vector, values *encoding.Values) error {
	for i, value := range values.Int96()[:dst.Len()] {
		// For the last thousands of years that it can hold, Spark's sum wraps round to a negative day. The same sum here undoes that.
		day, micros := int64(int32(value[2]))+firstDay, (int64(value[1])<<32|int64(value[0]))/1000
		instant := day*microsPerDay + micros
		if max(micros, -micros) > microsPerDay || instant < firstDay*microsPerDay || instant >= lastDay*microsPerDay ||
			day >= lastDay || day < firstDay-lastDay-2 {
			return errOutOfRange
		}
		dst.Data[i] = instant
	}
	return nil
}

// byteStrings returns the way to the i-th value of either kind of byte array.
func byteStrings(values *encoding.Values) func(i int) []byte {
	if values.Kind() == encoding.FixedLenByteArray {
		data, size := values.FixedLenByteArray()
		return func(i int) []byte { return data[i*size : (i+1)*size : len(data)] }
	}
	data, offsets := values.ByteArray()
	return func(i int) []byte { return data[offsets[i]:offsets[i+1]:len(data)] }
}

func decodeDecimals(dst *vector.Vector, values *encoding.Values) error {
	dst.Scale = dst.Type.Scale
	if kind := values.Kind(); kind == encoding.Int32 || kind == encoding.Int64 {
		return decodeIntegers(dst, values)
	}
	at := byteStrings(values)
	for i := range dst.Data {
		var high, low int64
		for n, b := range at(i) { // big-endian two's complement
			if n == 0 {
				high, low = int64(int8(b)>>7), int64(int8(b)>>7)
			}
			if high<<8>>8 != high {
				return decimal.ErrOverflow
			}
			high, low = high<<8|int64(uint64(low)>>56), low<<8|int64(b)
		}
		dst.Data[i] = low
		if dst.High != nil || high != low>>63 {
			dst.EnsureHigh()[i] = high
		}
	}
	return nil
}

func decodeIntervals(dst *vector.Vector, values *encoding.Values) error {
	at, le := byteStrings(values), binary.LittleEndian
	for i := range dst.Data {
		value := at(i)
		dst.High[i] = vector.PackMonthsDays(int32(le.Uint32(value)), int32(le.Uint32(value[4:])))
		dst.Data[i] = int64(le.Uint32(value[8:])) * 1000
	}
	return nil
}

func bytesDecoder(appendText func(dst, value []byte) ([]byte, error)) decoder {
	return func(dst *vector.Vector, values *encoding.Values) (err error) {
		at := byteStrings(values)
		for i := range dst.Data {
			from := len(dst.Bytes)
			if dst.Bytes, err = appendText(dst.Bytes, at(i)); err != nil {
				return err
			}
			if err := dst.FinishText(i, from); err != nil {
				return err
			}
		}
		return nil
	}
}

func isText(value []byte) bool { return utf8.Valid(value) && !slices.Contains(value, 0) }

func appendString(dst, value []byte) ([]byte, error) {
	if !isText(value) {
		return dst, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	}
	return append(dst, value...), nil
}

func appendJSON(dst, value []byte) ([]byte, error) {
	if err := jsontext.Check(string(value)); err != nil {
		return dst, err
	}
	return appendString(dst, value)
}

// appendBinary keeps text, which older writers do not mark, and spells the rest as PostgreSQL prints bytea.
func appendBinary(dst, value []byte) ([]byte, error) {
	if isText(value) {
		return append(dst, value...), nil
	}
	return hex.AppendEncode(append(dst, `\x`...), value), nil
}

func appendUUID(dst, value []byte) ([]byte, error) {
	if len(value) != types.UUIDBytes {
		return dst, errors.New("a UUID is not 16 bytes long")
	}
	return append(dst, value...), nil
}
