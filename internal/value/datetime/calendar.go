// Package datetime is the calendar, the time zones and the text forms of dates, times and intervals,
// as PostgreSQL has them. It is not supported API.
//
// Values are the lanes of package vector: days or microseconds since 1970 in the proleptic Gregorian calendar.
package datetime

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Lengths of time in microseconds.
const (
	Millisecond = 1000
	Second      = 1000 * Millisecond
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// Year2000 is the timestamp that PostgreSQL counts from, which shows in how it rounds.
const Year2000 = 946_684_800 * Second

// The infinite dates and timestamps.
const (
	Infinity         = math.MaxInt64
	NegativeInfinity = math.MinInt64
)

// The finite ranges. They are PostgreSQL's, but for the last years of timestamps, which do not fit since 1970.
const (
	MinDate      = -2440588                // 4714-11-24 BC, the first Julian day
	MaxDate      = 2145042905              // 5874897-12-31
	MinTimestamp = MinDate * Day           // on MinDate
	MaxTimestamp = maxTimestampDay*Day - 1 // on 294246-12-31

	maxTimestampDay = 106751982
)

// The errors of arithmetic.
var (
	ErrDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
)

// IsInfinite reports whether a date or a timestamp is infinite.
func IsInfinite(t int64) bool { return t == Infinity || t == NegativeInfinity }

// CheckDate returns a finite date, or an error if it is out of range.
func CheckDate(date int64) (int64, error) {
	if date < MinDate || date > MaxDate {
		return 0, ErrDateRange
	}
	return date, nil
}

// CheckTimestamp returns a finite timestamp, or an error if it is out of range.
func CheckTimestamp(t int64) (int64, error) {
	if t < MinTimestamp || t > MaxTimestamp {
		return 0, ErrTimestampRange
	}
	return t, nil
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(n, divisor int64) int64 { return n/divisor + (n%divisor)>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(n, divisor int64) int64 {
	remainder := n % divisor
	return remainder + remainder>>63&divisor
}

// Split returns the date and the time of day of a finite timestamp.
func Split(t int64) (date, clock int64) { return FloorDiv(t, Day), FloorMod(t, Day) }

// Join returns the timestamp at a time of day on a date, which may be infinite.
func Join(date, clock int64) (int64, error) {
	switch {
	case IsInfinite(date):
		return date, nil
	case date < MinDate-1 || date > maxTimestampDay:
		return 0, ErrTimestampRange
	}
	return CheckTimestamp(date*Day + clock)
}

// Civil is a day of the calendar. Year 0 is 1 BC.
type Civil struct{ Year, Month, Day int64 }

// The conversions count from 1 March of year 0, so that a leap day ends its year and the calendar repeats each era.
const (
	daysPerEra     = 146097
	yearsPerEra    = 400
	marchZeroEpoch = 719468
)

// CivilOf returns the day of the calendar of a finite date.
func CivilOf(date int64) Civil {
	era, dayOfEra := FloorDiv(date+marchZeroEpoch, daysPerEra), uint32(FloorMod(date+marchZeroEpoch, daysPerEra))
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/146096) / 365
	dayOfYear := dayOfEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	fromMarch := (5*dayOfYear + 2) / 153
	c := Civil{era*yearsPerEra + int64(yearOfEra), int64(fromMarch) + 3, int64(dayOfYear-(153*fromMarch+2)/5) + 1}
	if c.Month > 12 {
		c.Year, c.Month = c.Year+1, c.Month-12
	}
	return c
}

// Date returns the days since 1970.
func (c Civil) Date() int64 {
	year, fromMarch := c.Year, c.Month-3
	if fromMarch < 0 {
		year, fromMarch = year-1, fromMarch+12
	}
	era, yearOfEra := FloorDiv(year, yearsPerEra), FloorMod(year, yearsPerEra)
	dayOfEra := 365*yearOfEra + yearOfEra/4 - yearOfEra/100 + (153*fromMarch+2)/5 + c.Day - 1
	return era*daysPerEra + dayOfEra - marchZeroEpoch
}

// Valid reports whether the month has the day.
func (c Civil) Valid() bool {
	return c.Month >= 1 && c.Month <= 12 && c.Day >= 1 && c.Day <= daysInMonth(c.Year, c.Month)
}

// eraYear returns the year as it is written, and whether it is before Christ.
func (c Civil) eraYear() (year int64, bc bool) {
	if c.Year <= 0 {
		return 1 - c.Year, true
	}
	return c.Year, false
}

func daysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// weekday counts from Sunday, which is 0.
func weekday(date int64) int64 { return FloorMod(date+4, 7) }

// isoWeekday counts from Monday, which is 1.
func isoWeekday(date int64) int64 { return FloorMod(date+3, 7) + 1 }

func dayOfYear(date int64) int64 { return date - Civil{CivilOf(date).Year, 1, 1}.Date() + 1 }

// isoWeek returns the year and the number of a date's week, which belongs to the year of its Thursday.
func isoWeek(date int64) (year, week int64) {
	thursday := date - isoWeekday(date) + 4
	return CivilOf(thursday).Year, (dayOfYear(thursday)-1)/7 + 1
}

// isoYearStart returns the Monday of the first week of a year.
func isoYearStart(year int64) int64 {
	fourth := Civil{year, 1, 4}.Date()
	return fourth - isoWeekday(fourth) + 1
}

var (
	monthNames = []string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	dayNames = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)
