package datetime

import "strings"

// Unit is a field of a time or an interval.
type Unit uint8

// The units. Those up to Millennia are lengths of time, in rising order.
const (
	NoUnit Unit = iota
	Microseconds
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	JulianDay
	Epoch
	ZoneOffset
	ZoneHour
	ZoneMinute
)

var unitsByName = func() map[string]Unit {
	byName := map[string]Unit{}
	for unit, names := range [...]string{
		Microseconds: "microsecond microseconds us usec usecs usecond useconds",
		Milliseconds: "millisecond milliseconds ms msec msecs msecond mseconds",
		Seconds:      "second seconds s sec secs",
		Minutes:      "minute minutes m min mins",
		Hours:        "hour hours h hr hrs",
		Days:         "day days d",
		Weeks:        "week weeks w",
		Months:       "month months mon mons",
		Quarters:     "quarter qtr",
		Years:        "year years y yr yrs",
		Decades:      "decade decades dec decs",
		Centuries:    "century centuries c cent",
		Millennia:    "millennium millenniums millennia mil mils",
		DayOfWeek:    "dow", ISODayOfWeek: "isodow", DayOfYear: "doy", ISOYear: "isoyear", JulianDay: "julian", Epoch: "epoch",
		ZoneOffset: "timezone", ZoneHour: "timezone_hour timezone_h", ZoneMinute: "timezone_minute timezone_m",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = Unit(unit)
		}
	}
	return byName
}()

// LookupUnit returns the unit with a name in any case, or NoUnit.
func LookupUnit(name string) Unit { return unitsByName[strings.ToLower(name)] }

// unitLengths holds each length of time in the one field of an interval that measures it.
var unitLengths = [...]Interval{
	Microseconds: {Micros: 1}, Milliseconds: {Micros: Millisecond}, Seconds: {Micros: Second},
	Minutes: {Micros: Minute}, Hours: {Micros: Hour}, Days: {Days: 1}, Weeks: {Days: 7},
	Months: {Months: 1}, Quarters: {Months: 3}, Years: {Months: 12}, Decades: {Months: 120},
	Centuries: {Months: 1200}, Millennia: {Months: 12000},
}

// Micros returns the length of a unit from Microseconds to Days.
func (u Unit) Micros() int64 { return unitLengths[u].Micros + int64(unitLengths[u].Days)*Day }
