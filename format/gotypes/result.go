package gotypes

import (
	"reflect"
	"time"

	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// ResultType returns the Go type that Exporter gives to the values of t, apart from NULL and the infinite times.
func ResultType(t types.Type) reflect.Type {
	if t.Array {
		return reflect.SliceOf(ResultType(t.Elem()))
	}
	return resultTypes[t.Describe().Go]
}

var resultTypes = [...]reflect.Type{
	types.GoBool: reflect.TypeFor[bool](), types.GoInt64: reflect.TypeFor[int64](), types.GoFloat64: reflect.TypeFor[float64](),
	types.GoTime: timeType, types.GoString: reflect.TypeFor[string](), types.GoBytes: reflect.TypeFor[[]byte](),
}

// Exporter turns SQL values into Go values that share nothing with their vectors.
type Exporter struct {
	location *time.Location
	zone     *datetime.Zone
	text     []byte
}

// NewExporter returns an exporter whose times are in location.
func NewExporter(location *time.Location) *Exporter {
	return &Exporter{location: location, zone: datetime.NewZone(location)}
}

// Value returns a row of v.
func (e *Exporter) Value(v *vector.Vector, row int) any {
	switch t, form := v.Type, v.Type.Describe().Go; {
	case v.IsNull(row):
		return nil
	case t.Array:
		return e.slice(v, row)
	case form == types.GoInt64:
		return v.Data[row]
	case form == types.GoFloat64:
		return v.Floats()[row]
	case form == types.GoBool:
		return v.Data[row] != 0
	case form == types.GoBytes:
		return append([]byte{}, v.Text(row)...)
	case t.HoldsText():
		return string(v.Text(row))
	case form == types.GoTime && !datetime.IsInfinite(v.Data[row]):
		return e.moment(t.Kind, v.Data[row])
	}
	e.text = textio.Append(e.text[:0], v, row, e.location)
	return string(e.text)
}

// moment reads a date or a timestamp on the location's clock, so that passing it back as a parameter gives the same value.
func (e *Exporter) moment(kind types.Kind, lane int64) time.Time {
	if kind == types.TimestampTZKind {
		return time.UnixMicro(lane).In(e.location)
	}
	if kind == types.DateKind {
		if lane > datetime.MaxTimestamp/datetime.Day-1 {
			return time.Date(1970, time.January, 1+int(lane), 0, 0, 0, 0, e.location)
		}
		lane *= datetime.Day
	}
	instant := e.zone.ToUTC(lane)
	if e.zone.ToLocal(instant) != lane { // a time that the clocks skipped
		return time.UnixMicro(instant).In(time.FixedZone("", int((lane-instant)/datetime.Second)))
	}
	return time.UnixMicro(instant).In(e.location)
}

// slice returns an array as a slice of its elements' Go type, or as []any if one of them is not of that type.
func (e *Exporter) slice(v *vector.Vector, row int) any {
	from, to := vector.SpanBounds(v.Data[row])
	elements := *v.Elems
	elements.Type = v.Type.Elem() // which says how many decimals to print
	elems, want, uniform := make([]any, to-from), ResultType(elements.Type), true
	for i := range elems {
		elems[i] = e.Value(&elements, from+i)
		uniform = uniform && reflect.TypeOf(elems[i]) == want
	}
	if !uniform {
		return elems
	}
	typed := reflect.MakeSlice(reflect.SliceOf(want), len(elems), len(elems))
	for i, elem := range elems {
		typed.Index(i).Set(reflect.ValueOf(elem))
	}
	return typed.Interface()
}
