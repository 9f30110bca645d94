package datetime

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
)

// scanner is the state of reading a text by a template.
type scanner struct {
	text   string // what is left
	values [slotCount]int64
	seen   [slotCount]bool
	exact  bool // FX: spaces and separators are not skipped
	// surplus is how many more characters were skipped since the last field than the template has literals.
	// The last of them, skipped, may then be the sign of an offset.
	surplus   int
	skipped   byte
	shortYear bool // the year was read by YY or Y, so CC may give its century
	westOf    bool // TZH was negative
	zone      reading
}

// Scan reads a date, or an instant, which is in the zone unless the text has an offset. Missing fields are their least.
func (t Template) Scan(text string, kind types.Kind, zone *Zone) (int64, error) {
	s := scanner{text: text, zone: reading{zone: zone}}
	if len(t) > 0 && (t[0].keyword == nil || t[0].slot != fixedModeSlot) {
		s.skipSpaces()
	}
	var err error
	for i := 0; i < len(t) && s.text != "" && err == nil; i++ {
		if item := &t[i]; item.keyword == nil {
			s.skipLiteral(item)
		} else {
			err = s.scanKeyword(item, t.numberFollows(i))
		}
	}
	var result int64
	if err == nil {
		result, err = s.result(kind)
	}
	if err != nil {
		return 0, inputError(err, kind, text)
	}
	return result, nil
}

// numberFollows reports whether digits come right after an item, which must then stop at its width.
func (t Template) numberFollows(i int) bool {
	if i+1 == len(t) || t[i].compact || t[i].ordinal != "" {
		return false
	}
	next := t[i+1]
	return next.keyword == nil && isDigit(next.text[0]) || next.keyword != nil && next.names == nil && next.slot <= zoneMinuteSlot
}

func isSeparator(c byte) bool { return c < utf8.RuneSelf && !isLetter(c) && !isDigit(c) }

func (s *scanner) skip(size int) {
	s.skipped, s.text = s.text[0], s.text[size:]
	s.surplus++
}

func (s *scanner) skipSpaces() {
	for !s.exact && isSpace(byteAt(s.text, 0)) {
		s.skip(1)
	}
}

// skipLiteral lets a separator of the template stand for one of the text, or for none. Any other character stands
// for one that was skipped already, or else for the next.
func (s *scanner) skipLiteral(item *templateItem) {
	skips := s.surplus <= 0
	if !item.quoted && isSeparator(item.text[0]) {
		skips = isSeparator(s.text[0])
	}
	if skips || s.exact {
		_, size := utf8.DecodeRuneInString(s.text)
		s.skip(size)
	}
	s.surplus--
}

// skippedSign returns the sign that was skipped as a separator though the template had none to spare, or zero.
func (s *scanner) skippedSign() byte {
	if s.surplus > 0 && isSign(s.skipped) {
		return s.skipped
	}
	return 0
}

func (s *scanner) scanKeyword(item *templateItem, fixedWidth bool) (err error) {
	if item.slot == fixedModeSlot {
		s.exact = true
		return nil
	}
	s.skipSpaces()
	if item.slot <= isoYearSlot {
		s.shortYear = item.width <= 2
	}
	var n int64
	switch {
	case item.names != nil:
		n, err = s.scanName(item)
	case item.slot == offsetSlot || item.slot == zoneNameSlot:
		err = s.scanZone(item)
	case item.name == groupedYear:
		n, err = s.scanGroupedYear(item)
	default:
		n, err = s.scanNumber(item, fixedWidth)
	}
	if err != nil {
		return err
	}
	if item.slot == fractionSlot {
		n += s.values[fractionSlot] // MS and US add up
	} else if s.seen[item.slot] && s.values[item.slot] != n {
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, `conflicting values for "%s" field in formatting string`, item.text)
	}
	s.values[item.slot], s.seen[item.slot], s.surplus = n, true, 0
	s.text = s.text[min(len(item.ordinal), len(s.text)):]
	s.skipSpaces()
	return nil
}

func (s *scanner) invalid(item *templateItem) error {
	shown := s.text[:span(s.text, func(c byte) bool { return !isSpace(c) })]
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, shown, item.text)
}

func (s *scanner) scanName(item *templateItem) (n int64, err error) {
	longest := 0
	for i, name := range item.names {
		if len(name) > longest && strings.EqualFold(name, s.text[:min(len(name), len(s.text))]) {
			n, longest = int64(i)+1, len(name)
		}
	}
	if n == 0 {
		return 0, s.invalid(item)
	}
	s.text = s.text[longest:]
	return n, nil
}

func (s *scanner) scanNumber(item *templateItem, fixedWidth bool) (int64, error) {
	s.text = s.text[span(s.text, isSpace):]
	sign := byteAt(s.text, 0)
	if item.slot == zoneHourSlot {
		s.westOf = sign == '-' || s.skippedSign() == '-' && sign != '+'
	}
	if isSign(sign) {
		s.text = s.text[1:]
	}
	length := span(s.text, isDigit)
	if fixedWidth && length >= item.width {
		length = item.width
	} else if fixedWidth || length == 0 {
		return 0, s.invalid(item)
	}
	n, err := number(s.text[:length])
	s.text = s.text[length:]
	switch {
	case sign == '-' && item.slot != zoneHourSlot:
		n = -n
	case item.slot == fractionSlot:
		// Digits beyond a keyword's own make a value out of range for MS and US, and are rounded for FF.
		n *= decimal.Pow10(int8(6 - min(length, max(item.width, 6*strings.Count(item.name, "FF")))))
		if step := decimal.Pow10(int8(6 - item.width)); n < Second {
			n = (n + step/2) / step * step
		} else {
			err = errFieldRange
		}
	case item.slot <= isoYearSlot && item.width < 4 && length < 4:
		n = yearNear2020(n)
	}
	return n, err
}

func (s *scanner) scanGroupedYear(item *templateItem) (int64, error) {
	comma := span(s.text, isDigit)
	if byteAt(s.text, comma) != ',' {
		return 0, s.invalid(item)
	}
	end := comma + 1 + min(span(s.text[comma+1:], isDigit), 3)
	thousands, thousandsErr := numberUpTo(s.text[:comma], math.MaxInt32/1000)
	rest, restErr := number(s.text[comma+1 : end])
	s.text = s.text[end:]
	return 1000*thousands + rest, errors.Join(thousandsErr, restErr)
}

// yearNear2020 completes a year of fewer than four digits.
func yearNear2020(year int64) int64 {
	switch {
	case year < 100:
		return nearYear(year)
	case year < 520:
		return year + 2000
	}
	return year + 1000
}

func (s *scanner) scanZone(item *templateItem) (err error) {
	length := span(s.text, isLetter)
	switch {
	case length > 0 && item.slot == zoneNameSlot:
		// Other letters may follow the abbreviation directly.
		for length = min(length, longestAbbreviation); length > 0; length-- {
			s.zone.named = s.zone.zone.ofAbbreviation(s.text[:length])
			if s.zone.named != nil {
				break
			}
		}
		if length == 0 {
			return s.invalid(item)
		}
	case isSign(byteAt(s.text, 0)):
		length, err = s.zone.readOffset(s.text)
	case s.skippedSign() != 0:
		length, err = s.zone.readOffset(string(s.skipped) + s.text)
		length--
	default:
		return s.invalid(item)
	}
	if err == nil {
		s.text = s.text[length:]
	}
	return err
}

func (s *scanner) result(kind types.Kind) (int64, error) {
	clock, err := s.clock()
	if err != nil {
		return 0, err
	}
	date, err := s.date()
	if err != nil {
		return 0, err
	}
	if s.seen[zoneHourSlot] || s.seen[zoneMinuteSlot] {
		hours, minutes := s.values[zoneHourSlot], s.values[zoneMinuteSlot]
		if hours > 15 || minutes < 0 || minutes > 59 {
			return 0, errOffsetRange
		}
		s.zone.offset, s.zone.seen = hours*Hour+minutes*Minute, zonePart
		if s.westOf {
			s.zone.offset = -s.zone.offset
		}
	}
	s.zone.civil, s.zone.clock = CivilOf(date), clock
	return s.zone.convert(kind)
}

func (s *scanner) clock() (int64, error) {
	v := &s.values
	hours := v[hourSlot] + v[hour12Slot]
	if s.seen[hour12Slot] || s.seen[meridiemSlot] {
		if hours < 1 && (s.seen[hourSlot] || s.seen[hour12Slot]) || hours > 12 {
			return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hours).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hours = hours%12 + 12*max(v[meridiemSlot]-1, 0)
	}
	if uint64(hours) > 23 || uint64(v[minuteSlot]) > 59 || uint64(v[secondSlot]) > 59 || uint64(v[daySecondSlot]) >= Day/Second ||
		uint64(v[fractionSlot]) > Second {
		return 0, errFieldRange
	}
	// SSSS gives what the other fields leave open.
	all := v[daySecondSlot]
	hours, minutes, seconds := cmp.Or(hours, all/3600), cmp.Or(v[minuteSlot], all/60%60), cmp.Or(v[secondSlot], all%60)
	return hours*Hour + minutes*Minute + seconds*Second + v[fractionSlot], nil
}

func (s *scanner) year() int64 {
	year, century := s.values[yearSlot]+s.values[isoYearSlot], s.values[centurySlot]
	bc := s.values[eraSlot] == 2
	if century != 0 && (year == 0 || s.shortYear) {
		// A century runs from its year 01 to its year 00. Alone it stands for the earliest of them.
		bc, century = bc != (century < 0), max(century, -century)
		within := FloorMod(year-1, 100) + 1
		if year == 0 && !bc {
			within = 1
		}
		year = 100*(century-1) + within
	}
	if bc {
		year = -year
	}
	return year - year>>63 // 1 BC is year 0
}

func (s *scanner) date() (int64, error) {
	v, year := &s.values, s.year()
	iso := s.seen[isoYearSlot] || s.seen[isoWeekSlot] || s.seen[isoWeekdaySlot] || s.seen[isoYearDaySlot]
	c := Civil{year, max(v[monthSlot], 1), max(v[daySlot], 1)}
	switch {
	case iso && (s.seen[yearSlot] || s.seen[daySlot] || s.seen[yearDaySlot] || s.seen[weekSlot]):
		return 0, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	case s.seen[julianSlot]:
		return v[julianSlot] + MinDate, nil
	case s.seen[isoWeekSlot]:
		return isoYearStart(year) + 7*(v[isoWeekSlot]-1) + max(v[isoWeekdaySlot]-1, 0), nil
	case s.seen[isoYearDaySlot]:
		return isoYearStart(year) + v[isoYearDaySlot] - 1, nil
	case s.seen[monthWeekSlot]:
		c.Day = 7*(v[monthWeekSlot]-1) + 1
	case s.seen[weekSlot]:
		v[yearDaySlot] = 7*(v[weekSlot]-1) + 1
	}
	if v[yearDaySlot] != 0 {
		// The day of the year gives what the other fields leave at their least.
		counted := CivilOf(Civil{year, 1, v[yearDaySlot]}.Date())
		if c.Month == 1 {
			c.Year, c.Month = counted.Year, counted.Month
		}
		if c.Day == 1 {
			c.Year, c.Day = counted.Year, counted.Day
		}
	}
	if !c.Valid() || c.Year != year || v[monthSlot] < 0 || v[daySlot] < 0 {
		return 0, errFieldRange
	}
	return c.Date(), nil
}
