package datetime

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
)

// ParseInterval reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's form.
// First and last are the fields of a qualifier such as DAY TO SECOND, or NoUnit.
func ParseInterval(text string, first, last Unit) (Interval, error) {
	var sum intervalSum
	var err error
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "P") {
		err = sum.readISO(trimmed[1:])
	} else {
		err = sum.readWords(trimmed, first, last)
	}
	if err != nil {
		return Interval{}, inputError(err, types.IntervalKind, text)
	}
	iv, err := NewInterval(sum.months, sum.days, sum.micros)
	if iv == encodedInfinity || iv == encodedNegativeInfinity {
		return Interval{}, errInfiniteInterval
	}
	if err != nil || last == NoUnit || last == Seconds {
		return iv, err
	}
	return iv.Truncate(last), nil
}

// PostgreSQL takes the extreme intervals for the infinities.
var (
	encodedInfinity         = Interval{math.MaxInt32, math.MaxInt32, math.MaxInt64}
	encodedNegativeInfinity = Interval{math.MinInt32, math.MinInt32, math.MinInt64}
)

// intervalSum adds up the parts of an interval's text.
type intervalSum struct {
	months, days, micros int64
	seen                 uint32 // a bit for each Unit
}

func (s *intervalSum) mark(units ...Unit) error {
	for _, unit := range units {
		if s.seen&(1<<unit) != 0 {
			return errSyntax
		}
		s.seen |= 1 << unit
	}
	return nil
}

func intervalWords(text string) (words []string, err error) {
	for text != "" {
		length := span(text, isLetter)
		switch c := text[0]; {
		case isFiller(c):
			text = text[1:]
			continue
		case (c == '+' || c == '-') && isSpace(byteAt(text, 1)):
			text = text[:1] + text[1+span(text[1:], isSpace):]
			continue
		case isDigit(c) || c == '+' || c == '-' || c == '.':
			length = 1 + span(text[1:], func(c byte) bool { return isDigit(c) || c == '.' || c == ':' || c == '-' })
		case length == 0:
			return nil, errSyntax
		}
		// A text has at most one number and one name for each unit.
		if len(words) > 2*int(Millennia) {
			return nil, errSyntax
		}
		words, text = append(words, strings.ToLower(text[:length])), text[length:]
	}
	return words, nil
}

// readWords goes from right to left, since what a bare number counts depends on what follows it.
func (s *intervalSum) readWords(text string, first, last Unit) error {
	words, err := intervalWords(text)
	if err != nil {
		return err
	}
	if slices.Contains(words, "infinity") {
		return errInfiniteInterval
	}
	ago := len(words) > 0 && words[len(words)-1] == "ago"
	if ago {
		words = words[:len(words)-1]
	}
	unit, named := max(last, Seconds), false
	for _, word := range slices.Backward(words) {
		switch {
		case isLetter(word[0]):
			unit = LookupUnit(word)
			if named || unit == NoUnit || unit > Millennia || unit == Quarters {
				return errSyntax
			}
		case strings.Contains(word, ":"):
			err, unit = s.addClock(word, first == Minutes && last == Seconds), Days
		case strings.Contains(word[1:], "-"):
			err = s.addYearMonth(word)
		default:
			err = s.add(word, unit)
			if unit == Hours {
				unit = Days
			}
		}
		named = isLetter(word[0])
		if err != nil {
			return err
		}
	}
	if named || s.seen == 0 {
		return errSyntax
	}
	if ago {
		s.months, s.days, s.micros = -s.months, -s.days, -s.micros
	}
	return nil
}

func cutSign(word string) (rest string, sign int64) {
	if rest, negative := strings.CutPrefix(word, "-"); negative {
		return rest, -1
	}
	return strings.TrimPrefix(word, "+"), 1
}

func (s *intervalSum) addClock(word string, minutesFirst bool) error {
	word, sign := cutSign(word)
	if minutesFirst && strings.Count(word, ":") == 1 {
		word = "0:" + word
	}
	micros, err := parseClock(word)
	if err != nil {
		return err
	}
	if err := s.mark(Hours, Minutes, Seconds, Milliseconds, Microseconds); err != nil {
		return err
	}
	return s.addMicros(sign * micros)
}

func (s *intervalSum) addYearMonth(word string) error {
	word, sign := cutSign(word)
	yearText, monthText, _ := strings.Cut(word, "-")
	years, err := number(yearText)
	if err != nil {
		return err
	}
	monthText, _, isDate := strings.Cut(monthText, "-")
	months, err := number(monthText)
	switch {
	case err != nil:
		return err
	case months >= 12:
		return errFieldRange
	case isDate:
		return errSyntax
	}
	s.months += sign * (12*years + months)
	return s.mark(Months)
}

func (s *intervalSum) addMicros(micros int64) error {
	var fits bool
	s.micros, fits = checkedAdd(s.micros, micros)
	if !fits {
		return errFieldRange
	}
	return nil
}

// add counts a decimal number of a unit. The fraction of a year is rounded to months; others spill down to the clock.
func (s *intervalSum) add(word string, unit Unit) error {
	unsigned, _ := cutSign(word)
	signText := word[:len(word)-len(unsigned)]
	wholeText, fractionText, _ := strings.Cut(unsigned, ".")
	if digits := wholeText + fractionText; digits == "" || span(digits, isDigit) < len(digits) {
		return errSyntax
	}
	whole, err := strconv.ParseInt(signText+"0"+wholeText, 10, 64)
	length := unitLengths[unit]
	if err != nil || length.Micros == 0 && whole != int64(int32(whole)) || !decimal.Product(whole, length.Micros).IsInt64() {
		return errFieldRange
	}
	fraction, _ := strconv.ParseFloat(signText+"0."+fractionText, 64)
	days := fraction * float64(length.Days)
	if unit == Months {
		days = fraction * daysPerMonth
	} else {
		s.months += int64(math.RoundToEven(fraction * float64(length.Months)))
	}
	s.months += whole * int64(length.Months)
	s.days += whole*int64(length.Days) + int64(days)
	micros := fraction*float64(length.Micros) + (days-math.Trunc(days))*Day
	if err := s.addMicros(whole * length.Micros); err != nil {
		return err
	}
	if err := s.addMicros(int64(math.RoundToEven(micros))); err != nil {
		return err
	}
	if unit == Seconds && fraction != 0 {
		return s.mark(Seconds, Milliseconds, Microseconds)
	}
	return s.mark(unit)
}

// isoHalf describes what stands before or after the T of ISO 8601's form.
type isoHalf struct {
	letters   map[byte]Unit
	fields    [3]Unit // of the form without letters
	separator string
	packed    int // the digits of that form when it has no separators
}

var (
	isoDate  = isoHalf{map[byte]Unit{'Y': Years, 'M': Months, 'W': Weeks, 'D': Days}, [3]Unit{Years, Months, Days}, "-", len("YYYYMMDD")}
	isoClock = isoHalf{map[byte]Unit{'H': Hours, 'M': Minutes, 'S': Seconds}, [3]Unit{Hours, Minutes, Seconds}, ":", len("hhmmss")}

	isoNumber = regexp.MustCompile(`^[+-]?[\d.]+(?:[eE][+-]?\d+)?`)
)

// readISO reads what follows the P of P1Y2DT3H, P0001-00-02T03:00:00 or P00010002T030000.
func (s *intervalSum) readISO(text string) error {
	if text == "" {
		return errSyntax
	}
	date, clock, _ := strings.Cut(text, "T")
	if err := s.readISOHalf(date, isoDate); err != nil {
		return err
	}
	return s.readISOHalf(clock, isoClock)
}

func (s *intervalSum) readISOHalf(text string, half isoHalf) error {
	if text != "" && !isLetter(text[len(text)-1]) {
		return s.readISOFields(text, half)
	}
	for text != "" {
		length := len(isoNumber.FindString(text))
		unit := half.letters[byteAt(text, length)]
		if unit == NoUnit {
			return errSyntax
		}
		if err := s.addISO(text[:length], unit); err != nil {
			return err
		}
		text = text[length+1:]
	}
	return nil
}

func (s *intervalSum) readISOFields(text string, half isoHalf) error {
	if n := half.packed; span(text, isDigit) == n && !strings.Contains(text, half.separator) {
		text = strings.Join([]string{text[:n-4], text[n-4 : n-2], text[n-2:]}, half.separator)
	}
	for _, unit := range half.fields {
		length := len(isoNumber.FindString(text))
		if err := s.addISO(text[:length], unit); err != nil || length == len(text) {
			return err
		}
		var separated bool
		text, separated = strings.CutPrefix(text[length:], half.separator)
		if !separated {
			break
		}
	}
	return errSyntax
}

// addISO is add for a number that may have an exponent. Like PostgreSQL it keeps only what a float holds.
func (s *intervalSum) addISO(word string, unit Unit) error {
	const decimals = 30 // enough to give the same fraction back
	f, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return errSyntax
	}
	s.seen = 0 // a unit may come twice
	return s.add(strconv.FormatFloat(f, 'f', decimals, 64), unit)
}
