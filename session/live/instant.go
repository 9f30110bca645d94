package live

import (
	"cmp"
	"math"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// instant is an event time of any type, as two integers that order as the values do.
// whole is an integer, microseconds, or the reordered bits of a float. Only a numeric has a fraction.
type instant struct{ whole, fraction int64 }

const (
	fractionDigits = 18
	fractionUnit   = 1_000_000_000_000_000_000
)

var (
	// noTime is NULL. It lies before every watermark, so such a row is late without a test of its own.
	noTime = instant{math.MinInt64, -1}
	// unreadable stands for an event time whose expression failed, or a numeric that is too large.
	unreadable = instant{math.MinInt64, -2}
	// beginning is the watermark before the first row, and end the one after the last.
	beginning = instant{math.MinInt64, 0}
	end       = instant{math.MaxInt64, math.MaxInt64}
)

func (a instant) before(b instant) bool {
	return a.whole < b.whole || a.whole == b.whole && a.fraction < b.fraction
}

func (a instant) compare(b instant) int {
	return cmp.Or(cmp.Compare(a.whole, b.whole), cmp.Compare(a.fraction, b.fraction))
}

func later(a, b instant) instant {
	if a.before(b) {
		return b
	}
	return a
}

// axis is the type of an event time.
type axis struct{ types.Type }

func (x axis) valid() bool { return x.IsNumber() || x.isTime() }

func (x axis) isTime() bool { return x.hasDate() || x.Is(types.TimeKind) }

// hasDate reports whether times can be compared with the clock.
func (x axis) hasDate() bool {
	return x.Is(types.DateKind) || x.Is(types.TimestampKind) || x.Is(types.TimestampTZKind)
}

// appendInstants converts a vector of event times.
func (x axis) appendInstants(times []instant, v *vector.Vector) []instant {
	plain := x.OrdersAsInteger() && x.Kind != types.DateKind
	for row, lane := range v.Data {
		switch {
		case v.IsNull(row):
			times = append(times, noTime)
		case plain:
			times = append(times, instant{whole: lane})
		default:
			times = append(times, x.instantOf(v.Value(row)))
		}
	}
	return times
}

func (x axis) instantOf(value vector.Value) instant {
	const lastDay = math.MaxInt64 / datetime.Day
	switch {
	case value.Null:
		return noTime
	case x.Kind == types.NumericKind:
		return numericInstant(decimal.Of(value))
	case x.IsFloat():
		return floatInstant(value.Float())
	case x.Kind != types.DateKind:
		return instant{whole: value.Lane}
	case value.Lane > lastDay:
		return instant{whole: datetime.Infinity}
	case value.Lane < -lastDay:
		return beginning
	}
	return instant{whole: value.Lane * datetime.Day}
}

func floatInstant(f float64) instant {
	switch {
	case math.IsNaN(f):
		return instant{whole: math.MaxInt64}
	case f < 0:
		return instant{whole: -int64(math.Float64bits(-f))}
	}
	return instant{whole: int64(math.Float64bits(math.Abs(f)))}
}

func (a instant) float() float64 {
	if a.whole < 0 {
		return -math.Float64frombits(uint64(-a.whole))
	}
	return math.Float64frombits(uint64(a.whole))
}

var errFarOut = sqlerr.New(sqlerr.NumericValueOutOfRange, "event time is beyond the range of bigint")

// numericInstant rounds down to fractionDigits decimals.
func numericInstant(d decimal.Decimal) instant {
	floor, err := d.Round(0, decimal.Floor)
	whole, fits := floor.Int64()
	if err != nil || !fits {
		return unreadable
	}
	rest, err := decimal.Sub(d, floor)
	if err == nil {
		rest, err = rest.Round(fractionDigits, decimal.Floor)
	}
	if err == nil {
		rest, err = decimal.Mul(rest, decimal.FromInt(fractionUnit))
	}
	if err != nil {
		return unreadable
	}
	fraction, _ := rest.Int64()
	return instant{whole, fraction}
}

// minus returns the instant that lies a length before a, or the beginning if there is none.
func (x axis) minus(a, length instant) instant {
	if x.IsFloat() {
		return floatInstant(a.float() - length.float())
	}
	if a.whole <= math.MinInt64+length.whole+1 {
		return beginning
	}
	earlier := instant{a.whole - length.whole, a.fraction - length.fraction}
	if earlier.fraction < 0 {
		return instant{earlier.whole - 1, earlier.fraction + fractionUnit}
	}
	return earlier
}

// horizon returns the last event time that may move the watermark: a finite one, and not too far ahead of the clock.
func (x axis) horizon(now time.Time, zone *time.Location, maxAhead time.Duration) instant {
	switch {
	case x.IsFloat():
		return floatInstant(math.MaxFloat64)
	case !x.hasDate():
		return end
	case maxAhead == off:
		return instant{whole: datetime.Infinity - 1}
	}
	clock := now.UnixMicro()
	if !x.Is(types.TimestampTZKind) {
		_, offset := now.In(zone).Zone()
		clock += int64(offset) * datetime.Second
	}
	return instant{whole: clock + maxAhead.Microseconds()}
}

// value returns the least value of the type that is not before a watermark, or NULL for the beginning and the end.
func (x axis) value(a instant) vector.Value {
	value := vector.Value{Type: x.Base(), Lane: a.whole}
	switch {
	case a == beginning || a == end:
		value.Null = true
	case x.IsFloat():
		value.Lane = int64(math.Float64bits(a.float()))
	case x.Kind == types.DateKind:
		value.Lane = -datetime.FloorDiv(-a.whole, datetime.Day)
	case x.Kind == types.NumericKind:
		// 19 digits and 18 decimals cannot overflow.
		sum, _ := decimal.Add(decimal.FromInt(a.whole), decimal.Decimal{Coef: decimal.Widen(a.fraction), Scale: fractionDigits})
		value = sum.Trim(0).Value()
	}
	return value
}

// format writes a watermark other than the beginning.
func (x axis) format(a instant, zone *time.Location) string {
	switch {
	case a == end:
		return "infinity"
	case x.Kind == types.TimeKind && a.whole < 0:
		a = instant{}
	}
	return textio.Format(x.value(a), zone)
}
