package datetime

import (
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
)

// HasField reports whether a unit can be extracted from values of a kind.
func HasField(kind types.Kind, u Unit) bool {
	switch kind {
	case types.DateKind:
		return u >= Days && u <= Epoch
	case types.TimeKind:
		return u <= Hours || u == Epoch
	case types.IntervalKind:
		return u <= Millennia || u == Epoch
	case types.TimestampKind:
		return u <= Epoch
	}
	return true
}

// Grows reports whether a field never falls as time passes, so that it is infinite in an infinite time.
func (u Unit) Grows() bool {
	return u >= Years && u <= Millennia || u == ISOYear || u == JulianDay || u == Epoch
}

// ClockField returns a unit up to Hours of a length of time. Seconds and less are all given in microseconds.
func ClockField(micros int64, u Unit) int64 {
	switch u {
	case Hours:
		return micros / Hour
	case Minutes:
		return micros / Minute % 60
	}
	return micros % Minute
}

// DateField returns a unit from Days to JulianDay of a finite date.
func DateField(date int64, u Unit) int64 {
	switch u {
	case DayOfWeek:
		return weekday(date)
	case ISODayOfWeek:
		return isoWeekday(date)
	case DayOfYear:
		return dayOfYear(date)
	case JulianDay:
		return date - MinDate
	case Weeks:
		_, week := isoWeek(date)
		return week
	case ISOYear:
		year, _ := isoWeek(date)
		return ordinal(year, 1)
	}
	switch c := CivilOf(date); u {
	case Days:
		return c.Day
	case Months:
		return c.Month
	case Quarters:
		return (c.Month + 2) / 3
	case Decades:
		return FloorDiv(c.Year, 10)
	default:
		return ordinal(c.Year, int64(unitLengths[u].Months/12))
	}
}

// ordinal numbers periods of so many years from 1 AD onwards, and from -1 backwards.
func ordinal(year, years int64) int64 {
	if year > 0 {
		return (year-1)/years + 1
	}
	return year/years - 1
}

// Field returns a unit up to Millennia, as ClockField does.
func (iv Interval) Field(u Unit) int64 {
	months := int64(iv.Months)
	switch {
	case u <= Hours:
		return ClockField(iv.Micros, u)
	case u <= Weeks:
		return int64(iv.Days / unitLengths[u].Days)
	case u == Months:
		return months % 12
	case u == Quarters && months < 0:
		return months%12/3 - 1
	case u == Quarters:
		return months%12/3 + 1
	}
	return months / int64(unitLengths[u].Months)
}

// Seconds returns the length of iv, at 365.25 days to a year, as whole seconds and the microseconds beyond them.
func (iv Interval) Seconds() (seconds, micros int64) {
	const secondsPerDay = Day / Second
	years, months := int64(iv.Months/12), int64(iv.Months%12)
	seconds = years*(365*secondsPerDay+secondsPerDay/4) + (daysPerMonth*months+int64(iv.Days))*secondsPerDay
	return seconds + iv.Micros/Second, iv.Micros % Second
}

// Round rounds the lane of a time, a timestamp or an interval to the decimals of a second that its type keeps.
func Round(lane int64, t types.Type) int64 {
	if t.Scale == 0 || IsInfinite(lane) {
		return lane
	}
	// A half goes away from zero, which for PostgreSQL's timestamps is the start of 2000.
	step, zero := decimal.Pow10(-t.Scale), int64(0)
	if t.Kind == types.TimestampKind || t.Kind == types.TimestampTZKind {
		zero = Year2000
	}
	switch excess := FloorMod(lane, step); {
	case lane > Infinity-step, lane < NegativeInfinity+step:
		return lane - lane%step
	case excess > step/2 || excess == step/2 && lane > zero:
		return lane - excess + step
	default:
		return lane - excess
	}
}

// Truncate drops what is smaller than a unit up to Millennia, other than Weeks.
func (iv Interval) Truncate(u Unit) Interval {
	switch length := unitLengths[u]; {
	case length.Months != 0:
		return Interval{Months: iv.Months - iv.Months%length.Months}
	case length.Days != 0:
		iv.Micros = 0
	default:
		iv.Micros -= iv.Micros % length.Micros
	}
	return iv
}

// Truncate returns when the unit, up to Millennia, that holds an instant began in the zone.
func (z *Zone) Truncate(t int64, u Unit) (int64, error) {
	if IsInfinite(t) {
		return t, nil
	}
	local := z.ToLocal(t)
	if u < Days {
		return t - FloorMod(local, u.Micros()), nil
	}
	return CheckTimestamp(z.ToUTC(truncateDate(FloorDiv(local, Day), u) * Day))
}

func truncateDate(date int64, u Unit) int64 {
	switch u {
	case Days:
		return date
	case Weeks:
		return date - isoWeekday(date) + 1
	}
	c := CivilOf(date)
	months, length := 12*c.Year+c.Month-1, int64(unitLengths[u].Months)
	if u >= Centuries {
		// These begin with a year that ends in 1.
		months -= FloorMod(months-12, length)
	} else {
		months -= FloorMod(months, length)
	}
	return Civil{FloorDiv(months, 12), FloorMod(months, 12) + 1, 1}.Date()
}
