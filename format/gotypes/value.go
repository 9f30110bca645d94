// Package gotypes converts between Go values and SQL values. It is not supported API.
package gotypes

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// maxDepth bounds the pointers and slices that are followed, since Go types and values can refer to themselves.
const maxDepth = 8

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	valuerType   = reflect.TypeFor[driver.Valuer]()

	kindTypes = map[reflect.Kind]types.Type{
		reflect.Bool: types.Bool, reflect.String: types.Text, reflect.Float32: types.Float4, reflect.Float64: types.Float8,
		reflect.Int8: types.Int2, reflect.Int16: types.Int2, reflect.Int32: types.Int4, reflect.Int64: types.Int8, reflect.Int: types.Int8,
		reflect.Uint8: types.Int2, reflect.Uint16: types.Int4, reflect.Uint32: types.Int8,
		reflect.Uint64: types.Numeric, reflect.Uint: types.Numeric,
	}
)

// isNullable reports whether t is sql.Null or one of its kin, whose first field is the value and whose second is Valid.
func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null")
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// typeOf returns the SQL type that holds every value of a Go type, or Unknown if there is none.
func typeOf(t reflect.Type, depth int) types.Type {
	switch {
	case depth > maxDepth:
		return types.Unknown
	case t == timeType:
		return types.TimestampTZ
	case t == durationType:
		return types.Interval
	case isSpelled(t):
		return spelledTypes[t]
	case isNullable(t):
		return typeOf(t.Field(0).Type, depth+1)
	case t.Kind() == reflect.Pointer:
		return typeOf(t.Elem(), depth+1)
	case t == reflect.TypeFor[json.Number]():
		return types.Numeric
	case isValuer(t):
		return cmp.Or(valuerTypeOf(t, depth), types.Text)
	case isBytes(t):
		return types.Bytea
	case isUUID(t):
		return types.UUID
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		if elem := typeOf(t.Elem(), depth+1); elem != types.Unknown && !elem.Array {
			return elem.ArrayOf()
		}
	}
	return kindTypes[t.Kind()]
}

// Parameter converts an argument. As if it were a literal, a string is of a type that its context decides,
// and an integer is a bigint only if it must be.
func Parameter(x any) (vector.Value, error) {
	value, err := valueOf(reflect.ValueOf(x), 0)
	if value.Type.IsInteger() && !value.Null {
		value.Type = types.Int8
		if value.Lane == int64(int32(value.Lane)) {
			value.Type = types.Int4
		}
	}
	return value, err
}

func valueOf(x reflect.Value, depth int) (vector.Value, error) {
	if !x.IsValid() {
		return vector.Null(types.Unknown), nil
	}
	switch t, kind := x.Type(), x.Kind(); {
	case depth > maxDepth:
	case (kind == reflect.Pointer || kind == reflect.Interface) && x.IsNil(), isNullable(t) && !x.Field(1).Bool():
		return vector.Null(types.Unknown), nil
	case t == timeType:
		instant, _ := reflect.TypeAssert[time.Time](x)
		micros, err := microsOf(instant)
		_, offset := instant.Zone()
		return vector.Value{Type: types.TimestampTZ, Lane: micros, OwnClock: true, ClockOffset: int32(offset)}, err
	case t == durationType:
		return vector.Value{Type: types.Interval, Lane: time.Duration(x.Int()).Microseconds()}, nil
	case isSpelled(t):
		return spelledValue(x)
	case isNullable(t):
		return valueOf(x.Field(0), depth+1)
	case kind == reflect.Pointer || kind == reflect.Interface:
		return valueOf(x.Elem(), depth+1)
	case t.Implements(valuerType):
		return valuersValue(x, depth)
	case x.CanAddr() && reflect.PointerTo(t).Implements(valuerType):
		return valuersValue(x.Addr(), depth)
	case kind == reflect.Slice && x.IsNil():
		return vector.Null(types.Unknown), nil
	case isBytes(t):
		return vector.RawValue(string(x.Bytes())), checkLength(x.Len())
	case isUUID(t):
		return uuidValue(x), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return arrayOf(x, depth)
	case kindTypes[kind] != types.Unknown:
		return scalarOf(x)
	}
	return vector.Value{}, errUnsupported(x.Type())
}

func errUnsupported(t reflect.Type) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "Go type %s has no SQL type", t)
}

func valuersValue(x reflect.Value, depth int) (vector.Value, error) {
	valuer, _ := reflect.TypeAssert[driver.Valuer](x)
	value, err := valuer.Value()
	if err != nil {
		return vector.Value{}, sqlerr.New(sqlerr.DataException, "the Value method of %s failed: %w", x.Type(), err)
	}
	return valueOf(reflect.ValueOf(value), depth+1)
}

func scalarOf(x reflect.Value) (vector.Value, error) {
	t := kindTypes[x.Kind()]
	switch {
	case t == types.Text:
		return literal(x.String())
	case t == types.Bool:
		return vector.BoolValue(x.Bool()), nil
	case x.CanFloat():
		return vector.Value{Type: t, Lane: int64(math.Float64bits(x.Float()))}, nil
	case x.CanInt():
		return vector.Value{Type: t, Lane: x.Int()}, nil
	case x.Uint() > math.MaxInt64:
		return decimal.Decimal{Coef: decimal.Int128{Lo: x.Uint()}}.Value(), nil
	}
	return vector.IntValue(int64(x.Uint())), nil
}

func literal(text string) (vector.Value, error) {
	return vector.Value{Type: types.Unknown, Text: text}, textio.CheckText(text)
}

func checkLength(bytes int) error {
	if bytes > vector.MaxLength {
		return vector.ErrTooLong
	}
	return nil
}

func microsOf(t time.Time) (int64, error) {
	if seconds := t.Unix(); seconds < datetime.MinTimestamp/datetime.Second || seconds > datetime.MaxTimestamp/datetime.Second {
		return 0, datetime.ErrTimestampRange
	}
	return t.UnixMicro(), nil
}

// arrayOf takes the type of the elements from the Go type if it can, and otherwise from their values.
func arrayOf(x reflect.Value, depth int) (vector.Value, error) {
	elems, found := make([]vector.Value, x.Len()), make([]types.Type, x.Len())
	for i := range elems {
		var err error
		elems[i], err = valueOf(x.Index(i), depth+1)
		if err != nil {
			return vector.Value{}, err
		}
		found[i] = elems[i].Type
		if found[i].Array {
			return vector.Value{}, sqlerr.Unsupported("an array of more than one dimension")
		}
	}
	t := typeOf(x.Type().Elem(), depth+1)
	switch {
	case t.Array, t == types.Unknown && x.Type().Elem().Kind() != reflect.Interface:
		return vector.Value{}, errUnsupported(x.Type())
	case t == types.Unknown && len(elems) == 0:
		return literal("{}")
	case t == types.Unknown:
		var err error
		t, err = function.CommonType("ARRAY", found)
		if err != nil {
			return vector.Value{}, err
		}
	}
	converter := converter{to: t}
	for i := range elems {
		var err error
		elems[i], err = converter.convert(elems[i])
		if err != nil {
			return vector.Value{}, err
		}
	}
	return vector.Value{Type: t.ArrayOf(), Elems: elems}, nil
}

// converter casts values to one type, as an assignment does. It keeps the last cast, which is usually the next.
type converter struct {
	to   types.Type
	zone *time.Location // nil for UTC

	kernel  function.Kernel
	in, out *vector.Vector
}

func (c *converter) convert(x vector.Value) (_ vector.Value, err error) {
	if x.IsRaw() {
		x, err = textio.ReadRaw(x, c.to)
		if err != nil {
			return x, err
		}
	}
	if c.to.Kind == types.DateKind {
		x, _ = x.OnOwnClock()
	}
	if x.Null || x.Type == c.to || x.Type == types.Unknown && c.to.TakesAnyText() {
		x.Type = c.to
		return x, nil
	}
	if c.in == nil || c.in.Type != x.Type {
		cast, err := function.Cast(x.Type, c.to, function.Assignment)
		if err != nil {
			return x, sqlerr.New(sqlerr.DatatypeMismatch, "a value of type %s cannot be stored as %s", x.Type, c.to)
		}
		env := &function.Env{Zone: cmp.Or(c.zone, time.UTC), Now: time.Now()}
		c.kernel, c.in, c.out = cast.NewKernel(env), vector.New(x.Type), vector.New(cast.Result)
	}
	if err := c.in.Fill(x, 1); err != nil {
		return x, err
	}
	if err := c.kernel([]*vector.Vector{c.in}, 1, c.out); err != nil {
		return x, err
	}
	return c.out.Value(0), nil
}
