package datetime

import (
	"errors"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// What can be wrong with a text. inputError words these for the user.
var (
	errSyntax      = errors.New("syntax")
	errFieldRange  = errors.New("field out of range")
	errOffsetRange = errors.New("offset out of range")
)

func inputError(err error, kind types.Kind, text string) error {
	name := strings.TrimSuffix(kind.String(), " without time zone")
	switch {
	case errors.Is(err, errSyntax):
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, name, text)
	case errors.Is(err, errFieldRange) && kind == types.IntervalKind:
		return sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, errFieldRange):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case errors.Is(err, errOffsetRange):
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	case errors.Is(err, ErrDateRange), errors.Is(err, ErrTimestampRange):
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `%s: "%s"`, sqlerr.From(err).Message, text)
	}
	return err
}

// Parse reads a date, a time or a timestamp of either kind as PostgreSQL does, with the month before the day
// where the order is open. A text without an offset is in the zone.
func (z *Zone) Parse(text string, kind types.Kind) (int64, error) {
	r := reading{zone: z, timeOnly: kind == types.TimeKind}
	var t int64
	err := r.read(text)
	if err == nil {
		t, err = r.as(kind)
	}
	if err != nil {
		return 0, inputError(err, kind, text)
	}
	return t, nil
}

// part is a set of the things that a text has given.
type part uint16

const (
	yearPart part = 1 << iota
	monthPart
	dayPart
	clockPart
	zonePart
	eraPart
	meridiemPart
	weekdayPart
	dateParts = yearPart | monthPart | dayPart
)

// reading is the state of Parse.
type reading struct {
	zone     *Zone
	timeOnly bool

	seen       part
	civil      Civil
	clock      int64
	offset     int64
	named      *Zone // if the text names a zone rather than an offset
	infinity   int64
	shortYear  bool
	namedMonth bool
	julian     bool
	bc, pm     bool
}

func (r *reading) mark(p part) error {
	if r.seen&p != 0 {
		return errSyntax
	}
	r.seen |= p
	return nil
}

func (r *reading) read(text string) error {
	for text != "" {
		var length int
		var err error
		switch c := text[0]; {
		case isFiller(c):
			length = 1
		case isDigit(c):
			length, err = r.readDigits(text)
		case isLetter(c), (c == '+' || c == '-') && isLetter(byteAt(text, 1)):
			length, err = r.readLetters(text)
		case c == '+' || c == '-':
			length, err = r.readOffset(text)
		default:
			err = errSyntax
		}
		if err != nil {
			return err
		}
		text = text[length:]
	}
	return nil
}

func (r *reading) readDigits(text string) (length int, err error) {
	length = span(text, isDigit)
	switch next := byteAt(text, length); {
	case next == ':':
		length = span(text, func(c byte) bool { return isDigit(c) || c == ':' || c == '.' })
		r.clock, err = parseClock(text[:length])
		if err != nil {
			return 0, err
		}
		if r.clock > Day {
			return 0, errFieldRange
		}
		return length, r.mark(clockPart)
	case next == '.' && r.expectsClock():
		length += 1 + span(text[length+1:], isDigit)
		return length, r.setCompactClock(text[:length])
	case (next == '-' || next == '/' || next == '.') && r.seen&dateParts != dateParts && (!r.timeOnly || length != len("hhmmss")):
		return r.readDate(text, next)
	case r.expectsClock():
		return length, r.setCompactClock(text[:length])
	case length >= 6 && r.seen&dateParts == 0:
		return length, r.setDateFields(text[:length-4], text[length-4:length-2], text[length-2:length])
	}
	return length, r.setDateNumber(text[:length])
}

func (r *reading) expectsClock() bool {
	return r.seen&dateParts == dateParts || r.timeOnly && r.seen&dateParts == 0
}

// readDate reads up to three numbers or names of months, with one delimiter between them.
func (r *reading) readDate(text string, delimiter byte) (length int, err error) {
	for field := 0; ; field++ {
		rest := text[length:]
		size := span(rest, isDigit)
		if size > 0 {
			err = r.setDateNumber(rest[:size])
		} else {
			size = span(rest, isLetter)
			err = r.setMonthName(rest[:size])
		}
		length += size
		if err != nil || field == 2 || byteAt(text, length) != delimiter {
			if delimiter == '.' && r.seen&dateParts != dateParts {
				return 0, errSyntax // a number with decimals
			}
			return length, err
		}
		length++
	}
}

func (r *reading) setDateFields(year, month, day string) (err error) {
	r.civil.Month, _ = number(month)
	r.civil.Day, _ = number(day)
	r.seen, r.shortYear = r.seen|dateParts, len(year) <= 2
	r.civil.Year, err = number(year)
	return err
}

// setDateNumber decides what a number is from its length and from the fields before it.
func (r *reading) setDateNumber(digits string) error {
	n, err := number(digits)
	if err != nil {
		return err
	}
	long, target := len(digits) > 2, dayPart
	switch seen := r.seen & dateParts; {
	case seen == yearPart && len(digits) == 3 && n >= 1 && n <= 366:
		r.civil, r.seen = CivilOf(Civil{r.civil.Year, 1, n}.Date()), r.seen|dateParts
		return nil
	case seen == 0 && long, seen == monthPart && long && r.namedMonth, seen == monthPart|dayPart:
		target = yearPart
	case seen == 0, seen == yearPart:
		target = monthPart
	}
	switch target {
	case yearPart:
		r.civil.Year, r.shortYear = n, !long
	case monthPart:
		r.civil.Month = n
	default:
		r.civil.Day = n
	}
	return r.mark(target)
}

// indexOfName finds a name from its first three or more letters, in any case.
func indexOfName(names []string, word string) int {
	for i, name := range names {
		if len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(name[:len(word)], word) {
			return i
		}
	}
	return -1
}

func (r *reading) setMonthName(word string) error {
	index := indexOfName(monthNames, word)
	if index < 0 {
		return errSyntax
	}
	if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth {
		// The number that was taken for the month is the day.
		r.civil.Day, r.seen = r.civil.Month, r.seen^(monthPart|dayPart)
	}
	r.civil.Month, r.namedMonth = int64(index)+1, true
	return r.mark(monthPart)
}

func (r *reading) setCompactClock(text string) (err error) {
	switch span(text, isDigit) {
	case 6:
		r.clock, err = parseClock(text[:2] + ":" + text[2:4] + ":" + text[4:])
	case 4:
		r.clock, err = parseClock(text[:2] + ":" + text[2:4] + ":00" + text[4:])
	default:
		err = errSyntax
	}
	if err != nil {
		return err
	}
	return r.mark(clockPart)
}

func (r *reading) readOffset(text string) (length int, err error) {
	start := 1 + span(text[1:], isSpace)
	length = start + span(text[start:], func(c byte) bool { return isDigit(c) || c == ':' })
	var hours, minutes, seconds int64
	hourText, rest, hasMinutes := strings.Cut(text[start:length], ":")
	minuteText, secondText, hasSeconds := strings.Cut(rest, ":")
	hours, err = number(hourText)
	if err == nil && hasMinutes {
		minutes, err = number(minuteText)
	} else if len(hourText) > 2 {
		hours, minutes = hours/100, hours%100
	}
	if err == nil && hasSeconds {
		seconds, err = number(secondText)
	}
	switch {
	case err != nil:
		return 0, err
	case hours > 15 || minutes > 59 || seconds > 59:
		return 0, errOffsetRange
	}
	r.offset = hours*Hour + minutes*Minute + seconds*Second
	if text[0] == '-' {
		r.offset = -r.offset
	}
	return length, r.mark(zonePart)
}

func (r *reading) readLetters(text string) (length int, err error) {
	length = 1 + span(text[1:], isLetter)
	next := byteAt(text, length)
	if length == 1 && text[0]|0x20 == 't' && isDigit(next) {
		return length, nil
	}
	if length == 1 && text[0]|0x20 == 'j' && isDigit(next) {
		return r.readJulianDay(text)
	}
	if length == 1 && text[0]|0x20 == 'z' && next == 0 {
		return length, r.mark(zonePart)
	}
	switch word := strings.ToLower(text[:length]); {
	case indexOfName(monthNames, word) >= 0 && (next == '-' || next == '/'):
		return r.readDate(text, next)
	case indexOfName(monthNames, word) >= 0:
		return length, r.setMonthName(word)
	case indexOfName(dayNames, word) >= 0:
		return length, r.mark(weekdayPart)
	default:
		if known, err := r.setKeyword(word); known {
			return length, err
		}
	}
	length = span(text, func(c byte) bool { return isLetter(c) || isDigit(c) || strings.IndexByte("/_+-:", c) >= 0 })
	r.named, err = r.zone.Lookup(text[:length])
	if err != nil {
		if strings.Contains(text[:length], "/") && r.seen != 0 {
			return 0, err
		}
		return 0, errSyntax
	}
	return length, r.mark(zonePart)
}

// readJulianDay reads a J and the days since the first, whose fraction is a time of day.
func (r *reading) readJulianDay(text string) (length int, err error) {
	length = 1 + span(text[1:], func(c byte) bool { return isDigit(c) || c == '.' })
	whole, fraction, hasClock := strings.Cut(text[1:length], ".")
	days, err := number(whole)
	if err != nil {
		return 0, err
	}
	r.civil, r.julian = CivilOf(MinDate+days), true
	if !hasClock {
		return length, r.mark(dateParts)
	}
	share, err := strconv.ParseFloat("0."+fraction, 64)
	if err != nil {
		return 0, errSyntax
	}
	r.clock = int64(share * Day)
	return length, r.mark(dateParts | clockPart)
}

var relativeDays = map[string]int64{"yesterday": -1, "today": 0, "tomorrow": 1}

func (r *reading) setKeyword(word string) (known bool, err error) {
	const everything = dateParts | clockPart | zonePart
	switch word {
	case "at", "on":
		return true, nil
	case "am", "pm":
		r.pm = word == "pm"
		return true, r.mark(meridiemPart)
	case "ad", "bc":
		r.bc = word == "bc"
		return true, r.mark(eraPart)
	case "allballs":
		return true, r.mark(clockPart | zonePart)
	case "epoch":
		r.civil = CivilOf(0)
		return true, r.mark(everything)
	case "infinity", "+infinity":
		r.infinity = Infinity
		return true, r.mark(everything)
	case "-infinity":
		r.infinity = NegativeInfinity
		return true, r.mark(everything)
	case "now":
		now := r.zone.now()
		date, clock := Split(r.zone.ToLocal(now))
		r.civil, r.clock, r.offset = CivilOf(date), clock, r.zone.Offset(now)
		return true, r.mark(everything)
	}
	days, known := relativeDays[word]
	if !known {
		return false, nil
	}
	today, _ := Split(r.zone.ToLocal(r.zone.now()))
	r.civil = CivilOf(today + days)
	return true, r.mark(dateParts)
}

// settle applies AM, PM and BC, and checks the fields.
func (r *reading) settle() error {
	if r.seen&meridiemPart != 0 {
		if r.clock >= 13*Hour {
			return errFieldRange
		}
		r.clock %= 12 * Hour
		if r.pm {
			r.clock += 12 * Hour
		}
	}
	switch year := r.civil.Year; {
	case r.clock > Day:
		return errFieldRange
	case r.timeOnly && r.seen&clockPart == 0:
		return errSyntax
	case r.timeOnly && r.seen&dateParts == 0:
		return nil
	case r.seen&monthPart != 0 && (r.civil.Month < 1 || r.civil.Month > 12):
		return errFieldRange
	case r.seen&dateParts != dateParts:
		return errSyntax
	case r.julian:
	case r.shortYear && !r.bc:
		r.civil.Year = nearYear(year)
	case year == 0:
		return errFieldRange
	case r.bc:
		r.civil.Year = 1 - year
	}
	if !r.civil.Valid() {
		return errFieldRange
	}
	return nil
}

// nearYear places a two-digit year between 1970 and 2069.
func nearYear(year int64) int64 { return 1970 + (year+30)%100 }

func (r *reading) as(kind types.Kind) (int64, error) {
	if r.infinity != 0 && !r.timeOnly {
		return r.infinity, nil
	}
	if r.infinity != 0 {
		return 0, errSyntax
	}
	if err := r.settle(); err != nil {
		return 0, err
	}
	return r.convert(kind)
}

// convert makes a value of fields that have been checked.
func (r *reading) convert(kind types.Kind) (int64, error) {
	switch kind {
	case types.TimeKind:
		return r.clock, nil
	case types.DateKind:
		return CheckDate(r.civil.Date())
	}
	// An offset can bring a local time on the day before the first into the range.
	date := r.civil.Date()
	if date < MinDate-1 || date >= maxTimestampDay {
		return 0, ErrTimestampRange
	}
	switch local := date*Day + r.clock; {
	case kind == types.TimestampKind:
		return CheckTimestamp(local)
	case r.named != nil:
		return CheckTimestamp(r.named.ToUTC(local))
	case r.seen&zonePart != 0:
		return CheckTimestamp(local - r.offset)
	default:
		return CheckTimestamp(r.zone.ToUTC(local))
	}
}
