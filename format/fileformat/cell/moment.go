package cell

import (
	"strings"
	"time"

	"github.com/minidb/minidb/internal/value/datetime"
)

// DateOrder is a set of orders for the parts of a date such as 03/04/24. The empty set leaves the choice to the data.
type DateOrder uint8

// The orders.
const (
	DMY DateOrder = 1 << iota
	MDY
	YMD
	anyOrder = DMY | MDY | YMD
)

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 86_400 * microsPerSecond
)

// moment is a date, a time of day, or both, as written.
type moment struct {
	parts [3]int // year, month and day, unless orders is set
	// orders are the ways to read parts, for a date that does not show its order.
	orders    DateOrder
	shortYear bool
	dotted    bool

	// namedZone is set by an abbreviation such as CST. It has several meanings, so the text is not read.
	namedZone bool

	hasDate, hasTime, hasZone bool
	micros                    int64 // since midnight
	offset                    int64 // in microseconds east of Greenwich
}

// days returns the days since 1970 of the date, read in one order if it needs one.
func (m *moment) days(order DateOrder) (days int64, valid bool) {
	year, month, day := m.parts[0], m.parts[1], m.parts[2]
	switch {
	case m.orders == 0:
	case m.orders&order == 0:
		return 0, false
	case order == DMY:
		year, day = day, year
	case order == MDY:
		year, month, day = day, year, month
	}
	if m.shortYear { // 1970 to 2069, as in PostgreSQL
		year = 1970 + (year+30)%100
	}
	date := datetime.Civil{Year: int64(year), Month: int64(month), Day: int64(day)}
	return date.Date(), year >= 1 && date.Valid()
}

// daysIn reads the date in each of the orders that its form allows, and tells whether they all give the same.
func (m *moment) daysIn(orders DateOrder) (days int64, valid, agreed bool) {
	orders &= m.orders
	first := orders & -orders
	days, valid = m.days(first)
	for rest := orders &^ first; rest != 0; rest &= rest - 1 {
		otherDays, otherValid := m.days(rest & -rest)
		if otherDays != days || otherValid != valid {
			return 0, false, false
		}
	}
	return days, valid, true
}

// fittingOrders returns the orders in which the date is a valid one.
func (m *moment) fittingOrders() (fitting DateOrder) {
	if m.orders == 0 {
		_, valid := m.days(0)
		if valid {
			return anyOrder
		}
	}
	for _, order := range [...]DateOrder{DMY, MDY, YMD} {
		_, valid := m.days(order)
		if valid {
			fitting |= order
		}
	}
	return fitting
}

// scan reads the common spellings of dates, times and offsets.
func (m *moment) scan(text []byte) bool {
	*m = moment{}
	s := scanner{text: text}
	if digits := countDigits(text); digits > 0 && digits < len(text) && text[digits] == ':' {
		return m.scanClock(&s) && s.done()
	}
	m.hasDate = m.scanDate(&s)
	if !m.hasDate || s.done() {
		return m.hasDate && !m.namedZone
	}
	if m.hasTime || !s.skip('T') && !s.skip(':') && !s.gap() {
		return false
	}
	return m.scanClock(&s) && (s.done() || m.scanZone(&s) && s.done()) && !m.namedZone
}

func (m *moment) scanDate(s *scanner) bool {
	first, width := s.number()
	if width == 0 {
		word := s.word()
		if nameIndex(word, weekdays) > 0 && s.gap() {
			first, width = s.number()
			if width == 0 {
				word = s.word()
			}
		}
		if width == 0 {
			return m.scanMonthFirst(s, word)
		}
	}
	separator := s.next()
	if separator != '-' && separator != '/' && separator != '.' && separator != ' ' {
		return false
	}
	second, secondWidth := s.number()
	named := secondWidth == 0
	if named {
		second = nameIndex(s.word(), months)
	}
	if second == 0 || secondWidth > 2 || !s.skip(separator) || separator == ' ' && !named {
		return false
	}
	third, thirdWidth := s.number()
	m.parts, m.shortYear, m.dotted = [3]int{first, second, third}, width != 4 && thirdWidth == 2, separator == '.'
	switch {
	case width == 4:
		return thirdWidth == 1 || thirdWidth == 2
	case width > 2 || thirdWidth != 2 && thirdWidth != 4:
		return false
	case named:
		m.parts = [3]int{third, second, first}
	case m.shortYear && width == 2 && secondWidth == 2:
		m.orders = anyOrder
	default:
		m.orders = DMY | MDY
	}
	return true
}

// scanMonthFirst reads the rest of "Jan 31, 2024", or of C's "Jan 31 23:50:00 2024", which may have a zone before the year.
func (m *moment) scanMonthFirst(s *scanner, name []byte) bool {
	month := nameIndex(name, months)
	s.skip('.')
	if month == 0 || !s.gap() {
		return false
	}
	day, dayWidth := s.number()
	if dayWidth == 0 || dayWidth > 2 || !s.gap() {
		return false
	}
	yearAt := len(s.text) - len(" 2024")
	if countDigits(s.text[s.at:]) <= 2 && s.at < yearAt {
		clock := scanner{text: s.text[s.at:yearAt]}
		s.at = yearAt
		if !m.scanClock(&clock) || !clock.done() && !m.scanZone(&clock) || !clock.done() || !s.gap() {
			return false
		}
	}
	year, yearWidth := s.number()
	m.parts = [3]int{year, month, day}
	return yearWidth == 4
}

func (m *moment) scanClock(s *scanner) bool {
	hour, width := s.number()
	if width == 0 || width > 2 || !s.skip(':') {
		return false
	}
	minute, width := s.number()
	second := 0
	if width == 2 && s.skip(':') {
		second, width = s.number()
		if width == 2 && (s.skip('.') || s.skip(',')) {
			m.micros = s.fraction()
		}
	}
	// Meters end a day at 24:00. As in PostgreSQL, that and a leap second are the start of the next day.
	endsDay := m.micros == 0 && (hour == 24 && minute+second == 0 || hour == 23 && minute == 59 && second == 60)
	if width != 2 || m.micros < 0 || !endsDay && (minute > 59 || second > 59 || hour > 23) {
		return false
	}
	if afternoon, found := s.meridiem(); found {
		if hour > 12 {
			return false
		}
		hour = hour%12 + afternoon
	}
	m.micros += int64((hour*60+minute)*60+second) * microsPerSecond
	m.hasTime = true
	return true
}

// scanZone reads Z, UTC, GMT or an offset.
func (m *moment) scanZone(s *scanner) bool {
	m.hasZone = true
	s.skip(' ')
	name := string(s.word())
	switch {
	case name == "":
		return m.scanOffset(s)
	case s.done():
		const longestAbbreviation = 5
		if len(name) > longestAbbreviation {
			return false
		}
		m.namedZone = name != "Z" && name != "z" && name != "UTC" && name != "GMT"
		return true
	}
	// POSIX and everyone else disagree on the sign of UTC+3, but GMT+0100 is JavaScript's.
	return name == "GMT" && countDigits(s.text[s.at+1:]) == 4 && m.scanOffset(s)
}

func (m *moment) scanOffset(s *scanner) bool {
	sign := s.next()
	hours, width := s.number()
	minutes := 0
	if width == 4 {
		hours, minutes, width = hours/100, hours%100, 2
	} else if width <= 2 && s.skip(':') {
		minutes, width = s.number()
	}
	m.offset = int64(hours*60+minutes) * 60 * microsPerSecond
	if sign == '-' {
		m.offset = -m.offset
	}
	// Go and JavaScript print the zone's name after its offset. BC is no zone.
	if strings.HasPrefix(borrow(s.text[s.at:]), " (") && s.text[len(s.text)-1] == ')' {
		s.at = len(s.text)
	} else if s.skip(' ') && len(s.word()) < len("UTC") {
		return false
	}
	return (sign == '+' || sign == '-') && width == 2 && hours <= 15 && minutes <= 59
}

var (
	months   = names(12, func(i int) string { return time.Month(i + 1).String() })
	weekdays = names(7, func(i int) string { return time.Weekday(i).String() })
)

func names(count int, name func(int) string) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = name(i)
	}
	return list
}

// nameIndex returns the place from one of the name that word is or abbreviates, or zero.
func nameIndex(word []byte, names []string) int {
	for i, name := range names {
		if len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(borrow(word), name[:len(word)]) {
			return i + 1
		}
	}
	return 0
}

type scanner struct {
	text []byte
	at   int
}

func (s *scanner) done() bool { return s.at >= len(s.text) }

func (s *scanner) next() byte {
	if s.done() {
		return 0
	}
	s.at++
	return s.text[s.at-1]
}

func (s *scanner) skip(b byte) bool {
	if s.at < len(s.text) && s.text[s.at] == b {
		s.at++
		return true
	}
	return false
}

// gap skips spaces, with perhaps a comma before them.
func (s *scanner) gap() bool {
	s.skip(',')
	from := s.at
	for s.skip(' ') {
	}
	return s.at > from
}

func (s *scanner) number() (value, width int) {
	for _, b := range s.text[s.at:] {
		if !isDigit(b) {
			break
		}
		value, width = value*10+int(b-'0'), width+1
	}
	s.at += width
	return value, width
}

func (s *scanner) word() []byte {
	from := s.at
	for !s.done() && s.text[s.at]|0x20-'a' < 26 {
		s.at++
	}
	return s.text[from:s.at]
}

// fraction reads up to nine decimals as microseconds, rounding ties to even. It returns -1 for other text.
func (s *scanner) fraction() int64 {
	value, width := s.number()
	if width == 0 || width > 9 {
		return -1
	}
	nanos := int64(value) * powersOfTen[9-width]
	return (nanos + 499 + nanos/1000&1) / 1000
}

// meridiem reads AM or PM, and returns the hours that it adds.
func (s *scanner) meridiem() (hours int, found bool) {
	if s.done() {
		return 0, false
	}
	from := s.at
	if !s.skip(' ') && strings.HasPrefix(borrow(s.text[from:]), "\u202f") {
		s.at += len("\u202f")
	}
	switch string(s.word()) {
	case "AM", "am":
		return 0, true
	case "PM", "pm":
		return 12, true
	}
	s.at = from
	return 0, false
}
