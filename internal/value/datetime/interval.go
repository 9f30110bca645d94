package datetime

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const daysPerMonth = 30

// Interval is a length of time in three units that do not convert exactly.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// IntervalAt returns a row of an interval vector.
func IntervalAt(v *vector.Vector, row int) Interval { return unpack(v.High[row], v.Data[row]) }

// IntervalOf returns an interval value.
func IntervalOf(x vector.Value) Interval { return unpack(x.High, x.Lane) }

func unpack(high, micros int64) Interval {
	months, days := vector.UnpackMonthsDays(high)
	return Interval{months, days, micros}
}

// Store sets a row of an interval vector.
func (iv Interval) Store(v *vector.Vector, row int) {
	v.High[row], v.Data[row] = vector.PackMonthsDays(iv.Months, iv.Days), iv.Micros
}

// Value returns iv as a value.
func (iv Interval) Value() vector.Value {
	return vector.Value{Type: types.Interval, High: vector.PackMonthsDays(iv.Months, iv.Days), Lane: iv.Micros}
}

// NewInterval returns an interval, or an error if the months or the days are too many.
func NewInterval(months, days, micros int64) (Interval, error) {
	if months != int64(int32(months)) || days != int64(int32(days)) {
		return Interval{}, ErrIntervalRange
	}
	return Interval{int32(months), int32(days), micros}, nil
}

func checkedAdd(a, b int64) (sum int64, fits bool) {
	sum = a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// Add returns the sum of each unit.
func (iv Interval) Add(other Interval) (Interval, error) {
	micros, fits := checkedAdd(iv.Micros, other.Micros)
	if !fits {
		return Interval{}, ErrIntervalRange
	}
	return NewInterval(int64(iv.Months)+int64(other.Months), int64(iv.Days)+int64(other.Days), micros)
}

// Sub returns the difference of each unit.
func (iv Interval) Sub(other Interval) (Interval, error) {
	micros := iv.Micros - other.Micros
	if (iv.Micros^other.Micros)&(iv.Micros^micros) < 0 {
		return Interval{}, ErrIntervalRange
	}
	return NewInterval(int64(iv.Months)-int64(other.Months), int64(iv.Days)-int64(other.Days), micros)
}

// Neg returns -iv.
func (iv Interval) Neg() (Interval, error) { return Interval{}.Sub(iv) }

// Mul multiplies each unit, and carries fractions down to the smaller ones.
func (iv Interval) Mul(factor float64) (Interval, error) {
	return scaled(float64(iv.Months)*factor, float64(iv.Days)*factor, float64(iv.Micros)*factor)
}

// Div divides as Mul multiplies.
func (iv Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	}
	return scaled(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

func scaled(months, days, micros float64) (Interval, error) {
	const secondsPerDay = Day / Second
	// Rounding to millionths keeps a third of three months from becoming 29 days and 24 hours.
	tidy := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	wholeMonths, wholeDays := math.Trunc(months), math.Trunc(days)
	carriedDays := tidy((months - wholeMonths) * daysPerMonth)
	seconds := tidy((days - wholeDays + carriedDays - math.Trunc(carriedDays)) * secondsPerDay)
	extraDays := math.Trunc(seconds / secondsPerDay)
	micros = math.RoundToEven(micros + float64((seconds-extraDays*secondsPerDay)*Second))
	if !(math.Abs(months) < 1<<32 && math.Abs(days) < 1<<32 && micros >= math.MinInt64 && micros < math.MaxInt64) {
		return Interval{}, ErrIntervalRange
	}
	return NewInterval(int64(wholeMonths), int64(wholeDays+extraDays+math.Trunc(carriedDays)), int64(micros))
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, Day)
	return NewInterval(int64(iv.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(iv.Months), int64(iv.Days), daysPerMonth)
	return NewInterval(months, days, iv.Micros)
}

// Justify does both, and gives all units one sign.
func (iv Interval) Justify() (Interval, error) {
	days, micros := carry(daysPerMonth*int64(iv.Months)+int64(iv.Days), iv.Micros, Day)
	return NewInterval(days/daysPerMonth, days%daysPerMonth, micros)
}

// carry moves whole multiples of ratio from small to large, and leaves the two with one sign.
func carry(large, small, ratio int64) (int64, int64) {
	large, small = large+small/ratio, small%ratio
	switch {
	case large > 0 && small < 0:
		return large - 1, small + ratio
	case large < 0 && small > 0:
		return large + 1, small - ratio
	}
	return large, small
}

// AddInterval moves a timestamp without time zone.
func AddInterval(t int64, iv Interval) (int64, error) { return NewZone(nil).AddInterval(t, iv) }

// AddInterval moves an instant: by months and then by days on the zone's calendar, and then by elapsed time.
func (z *Zone) AddInterval(t int64, iv Interval) (int64, error) {
	if IsInfinite(t) {
		return t, nil
	}
	for _, step := range [...]Interval{{Months: iv.Months}, {Days: iv.Days}} {
		if step == (Interval{}) {
			continue
		}
		date, clock := Split(z.ToLocal(t))
		local, err := Join(addMonths(date, int64(step.Months))+int64(step.Days), clock)
		if err != nil {
			return 0, err
		}
		t = z.ToUTC(local)
	}
	t, fits := checkedAdd(t, iv.Micros)
	if !fits {
		return 0, ErrTimestampRange
	}
	return CheckTimestamp(t)
}

func addMonths(date, months int64) int64 {
	if months == 0 {
		return date
	}
	c := CivilOf(date)
	months += 12*c.Year + c.Month - 1
	c.Year, c.Month = FloorDiv(months, 12), FloorMod(months, 12)+1
	c.Day = min(c.Day, daysInMonth(c.Year, c.Month))
	return c.Date()
}

var errInfiniteInterval = sqlerr.Unsupported("an infinite interval")

// Subtract returns the days and the time from timestamp b to a.
func Subtract(a, b int64) (Interval, error) {
	elapsed := a - b
	switch {
	case IsInfinite(a) && a == b:
		return Interval{}, ErrIntervalRange
	case IsInfinite(a) || IsInfinite(b):
		return Interval{}, errInfiniteInterval
	case (a^b)&(a^elapsed) < 0:
		return Interval{}, ErrIntervalRange
	}
	return Interval{Days: int32(elapsed / Day), Micros: elapsed % Day}, nil
}

// Age returns the months, days and time from instant b to a, by the zone's calendar.
func (z *Zone) Age(a, b int64) (Interval, error) {
	if IsInfinite(a) || IsInfinite(b) {
		return Subtract(a, b)
	}
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDate, lateClock := Split(z.ToLocal(a))
	earlyDate, earlyClock := Split(z.ToLocal(b))
	late, early := CivilOf(lateDate), CivilOf(earlyDate)
	months, days, micros := 12*(late.Year-early.Year)+late.Month-early.Month, late.Day-early.Day, lateClock-earlyClock
	if micros < 0 {
		days, micros = days-1, micros+Day
	}
	if days < 0 {
		months, days = months-1, days+daysInMonth(early.Year, early.Month)
	}
	return NewInterval(sign*months, sign*days, sign*micros)
}
