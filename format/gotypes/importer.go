package gotypes

import (
	"database/sql"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// setter stores a row that is not NULL in a Go variable, which then shares nothing with the vector.
type setter func(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error

// importer fills variables of one Go type from vectors of its SQL type.
type importer struct {
	setValue  setter
	takesNull bool // as its zero value
}

// newImporter reports false if the type has no SQL type, or cannot be made from one.
func newImporter(t reflect.Type) (importer, bool) {
	if typeOf(t, 0) == types.Unknown {
		return importer{}, false
	}
	i := importer{setValue: setterOf(t), takesNull: t.Kind() == reflect.Pointer || isNullable(t)}
	return i, i.setValue != nil
}

func (i importer) set(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
	dst.SetZero()
	switch {
	case !v.IsNull(row):
		return i.setValue(dst, e, v, row)
	case !i.takesNull:
		return fmt.Errorf("a %s cannot be NULL", dst.Type())
	}
	return nil
}

func setterOf(t reflect.Type) setter {
	pointer := reflect.PointerTo(t)
	switch kind := t.Kind(); {
	case t == timeType:
		return setTime
	case t == durationType:
		return setDuration
	case isNullable(t), kind == reflect.Pointer:
		return optionalSetter(t)
	case pointer.Implements(reflect.TypeFor[sql.Scanner]()):
		return setByScan
	case isSpelled(t) && pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return setFromText
	case t.Implements(valuerType), pointer.Implements(valuerType):
		return nil // it is text in SQL, and nothing says how to read that back
	case isBytes(t), isUUID(t):
		return setBytes
	case kind == reflect.Slice:
		return sliceSetter(t)
	case kindTypes[kind] != types.Unknown && kindTypes[kind] != types.Numeric:
		return setScalar
	}
	return nil
}

func setScalar(dst reflect.Value, _ *Exporter, v *vector.Vector, row int) error {
	switch lane := v.Data[row]; {
	case dst.Kind() == reflect.String:
		dst.SetString(string(v.Text(row)))
	case dst.Kind() == reflect.Bool:
		dst.SetBool(lane != 0)
	case dst.CanFloat():
		dst.SetFloat(v.Floats()[row])
	case dst.CanInt() && !dst.OverflowInt(lane):
		dst.SetInt(lane)
	case dst.CanUint() && lane >= 0 && !dst.OverflowUint(uint64(lane)):
		dst.SetUint(uint64(lane))
	default:
		return fmt.Errorf("%d is out of range for a %s", lane, dst.Type())
	}
	return nil
}

func setTime(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
	if datetime.IsInfinite(v.Data[row]) {
		return errors.New("a time.Time cannot be infinite")
	}
	dst.Set(reflect.ValueOf(e.moment(v.Type.Kind, v.Data[row])))
	return nil
}

func setDuration(dst reflect.Value, _ *Exporter, v *vector.Vector, row int) error {
	duration, err := Duration(v.Value(row))
	dst.SetInt(int64(duration))
	return err
}

// Duration returns the length of an interval, in which a day counts as 24 hours.
func Duration(x vector.Value) (time.Duration, error) {
	const (
		mostMicros = math.MaxInt64 / int64(time.Microsecond)
		mostDays   = mostMicros / datetime.Day
	)
	interval := datetime.IntervalOf(x)
	if interval.Months != 0 {
		return 0, fmt.Errorf("the interval %q has months, which have no fixed length", textio.Format(x, time.UTC))
	}
	days := int64(interval.Days)
	micros := days*datetime.Day + interval.Micros
	if max(days, -days) > mostDays || micros > mostMicros || micros < -mostMicros {
		return 0, fmt.Errorf("the interval %q is too long for a time.Duration", textio.Format(x, time.UTC))
	}
	return time.Duration(micros) * time.Microsecond, nil
}

func setByScan(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
	scanner, _ := reflect.TypeAssert[sql.Scanner](dst.Addr())
	return scanner.Scan(e.Value(v, row))
}

func setFromText(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
	reader, _ := reflect.TypeAssert[encoding.TextUnmarshaler](dst.Addr())
	return reader.UnmarshalText(textio.Append(nil, v, row, e.location))
}

func setBytes(dst reflect.Value, _ *Exporter, v *vector.Vector, row int) error {
	if dst.Kind() == reflect.Array {
		copy(dst.Bytes(), v.Text(row))
	} else {
		dst.SetBytes(append([]byte{}, v.Text(row)...))
	}
	return nil
}

// optionalSetter serves a pointer, and sql.Null and its kin.
func optionalSetter(t reflect.Type) setter {
	if t.Kind() == reflect.Pointer {
		inner := setterOf(t.Elem())
		if inner == nil {
			return nil
		}
		return func(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
			dst.Set(reflect.New(t.Elem()))
			return inner(dst.Elem(), e, v, row)
		}
	}
	inner := setterOf(t.Field(0).Type)
	if inner == nil {
		return nil
	}
	return func(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
		dst.Field(1).SetBool(true)
		return inner(dst.Field(0), e, v, row)
	}
}

func sliceSetter(t reflect.Type) setter {
	element, ok := newImporter(t.Elem())
	if !ok {
		return nil
	}
	return func(dst reflect.Value, e *Exporter, v *vector.Vector, row int) error {
		from, to := vector.SpanBounds(v.Data[row])
		dst.Set(reflect.MakeSlice(t, to-from, to-from))
		for i := range to - from {
			if err := element.set(dst.Index(i), e, v.Elems, from+i); err != nil {
				return err
			}
		}
		return nil
	}
}
