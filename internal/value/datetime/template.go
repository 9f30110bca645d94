package datetime

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
)

// Template is a pattern of to_char, to_timestamp and to_date, such as YYYY-MM-DD HH24:MI.
type Template []templateItem

// templateItem is a keyword with its modifiers, or one literal character.
type templateItem struct {
	*keyword
	text    string // as written
	quoted  bool
	compact bool   // FM: no padding
	ordinal string // TH or th, or nothing
}

// slot is a thing that a keyword stands for.
type slot uint8

const (
	yearSlot slot = iota
	isoYearSlot
	centurySlot
	quarterSlot
	monthSlot
	daySlot
	yearDaySlot
	isoYearDaySlot
	weekdaySlot
	isoWeekdaySlot
	weekSlot
	isoWeekSlot
	monthWeekSlot
	julianSlot
	hourSlot
	hour12Slot
	minuteSlot
	secondSlot
	daySecondSlot
	fractionSlot
	meridiemSlot
	eraSlot
	zoneHourSlot
	zoneMinuteSlot
	offsetSlot
	zoneNameSlot
	fixedModeSlot
	slotCount
)

type keyword struct {
	name  string
	slot  slot
	width int      // the digits, or the characters that a name is padded to
	names []string // the words for the slot's values from 1 on, if it is not written as a number
}

func abbreviated(names []string) (short []string) {
	for _, name := range names {
		short = append(short, name[:3])
	}
	return short
}

var (
	meridiems, dottedMeridiems = []string{"AM", "PM"}, []string{"A.M.", "P.M."}
	eras, dottedEras           = []string{"AD", "BC"}, []string{"A.D.", "B.C."}
)

// groupedYear is the keyword for a year with a comma after its thousands.
const groupedYear = "Y,YYY"

// keywords lists each before any that is a prefix of it.
var keywords = []keyword{
	{"A.D.", eraSlot, 0, dottedEras}, {"B.C.", eraSlot, 0, dottedEras}, {"AD", eraSlot, 0, eras}, {"BC", eraSlot, 0, eras},
	{"A.M.", meridiemSlot, 0, dottedMeridiems}, {"P.M.", meridiemSlot, 0, dottedMeridiems},
	{"AM", meridiemSlot, 0, meridiems}, {"PM", meridiemSlot, 0, meridiems},
	{"MONTH", monthSlot, 9, monthNames}, {"MON", monthSlot, 0, abbreviated(monthNames)},
	{"RM", monthSlot, 4, strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
	{"DAY", weekdaySlot, 9, dayNames}, {"DY", weekdaySlot, 0, abbreviated(dayNames)},
	{groupedYear, yearSlot, 4, nil}, {"YYYY", yearSlot, 4, nil}, {"YYY", yearSlot, 3, nil}, {"YY", yearSlot, 2, nil}, {"Y", yearSlot, 1, nil},
	{"IYYY", isoYearSlot, 4, nil}, {"IYY", isoYearSlot, 3, nil}, {"IY", isoYearSlot, 2, nil},
	{"IDDD", isoYearDaySlot, 3, nil}, {"ID", isoWeekdaySlot, 1, nil}, {"IW", isoWeekSlot, 2, nil}, {"I", isoYearSlot, 1, nil},
	{"CC", centurySlot, 2, nil}, {"Q", quarterSlot, 1, nil}, {"MM", monthSlot, 2, nil}, {"J", julianSlot, 1, nil},
	{"DDD", yearDaySlot, 3, nil}, {"DD", daySlot, 2, nil}, {"D", weekdaySlot, 1, nil},
	{"WW", weekSlot, 2, nil}, {"W", monthWeekSlot, 1, nil},
	{"HH24", hourSlot, 2, nil}, {"HH12", hour12Slot, 2, nil}, {"HH", hour12Slot, 2, nil}, {"MI", minuteSlot, 2, nil},
	{"SSSSS", daySecondSlot, 1, nil}, {"SSSS", daySecondSlot, 1, nil}, {"SS", secondSlot, 2, nil},
	{"MS", fractionSlot, 3, nil}, {"US", fractionSlot, 6, nil},
	{"FF1", fractionSlot, 1, nil}, {"FF2", fractionSlot, 2, nil}, {"FF3", fractionSlot, 3, nil},
	{"FF4", fractionSlot, 4, nil}, {"FF5", fractionSlot, 5, nil}, {"FF6", fractionSlot, 6, nil},
	{"TZH", zoneHourSlot, 2, nil}, {"TZM", zoneMinuteSlot, 2, nil}, {"TZ", zoneNameSlot, 0, nil}, {"OF", offsetSlot, 2, nil},
	{"FX", fixedModeSlot, 0, nil},
}

// begins reports whether a text begins with the keyword in upper or lower case, or for a name in title case.
func (k keyword) begins(text string) bool {
	word := text[:min(len(k.name), len(text))]
	lower := strings.ToLower(k.name)
	return word == k.name || word == lower || len(k.names) > 2 && k.name != "RM" && word == titleCase(lower)
}

// CompileTemplate reads a template. Whatever is no keyword stands for itself.
func CompileTemplate(text string) (t Template) {
	for quoted := false; text != ""; {
		var item templateItem
		if prefix := text[:min(len(text), 2)]; !quoted && slices.Contains([]string{"FM", "fm", "TM", "tm"}, prefix) {
			item.compact, text = true, text[2:]
		}
		known := slices.IndexFunc(keywords, func(k keyword) bool { return k.begins(text) })
		switch {
		case text == "":
			continue
		case text[0] == '"':
			quoted, text = !quoted, text[1:]
			continue
		case !quoted && known >= 0:
			item.keyword = &keywords[known]
			item.text, text = text[:len(item.name)], text[len(item.name):]
			if strings.HasPrefix(text, "TH") || strings.HasPrefix(text, "th") {
				item.ordinal, text = text[:2], text[2:]
			} else {
				text = strings.TrimPrefix(text, "SP") // spelling out, which PostgreSQL takes and ignores
			}
		default:
			if text[0] == '\\' && len(text) > 1 && (quoted || text[1] == '"') {
				text = text[1:]
			}
			_, size := utf8.DecodeRuneInString(text)
			item.text, item.quoted, text = text[:size], quoted, text[size:]
		}
		t = append(t, item)
	}
	return t
}

// moment is what a template writes: a local time, or an interval.
type moment struct {
	civil      Civil
	date       int64
	clock      int64
	instant    int64
	zone       *Zone // nil for a timestamp without time zone
	isInterval bool
}

// AppendTimestamp writes a finite instant in a zone, or with a nil zone a timestamp without one.
func (t Template) AppendTimestamp(dst []byte, instant int64, zone *Zone) []byte {
	m := moment{instant: instant, zone: zone}
	m.date, m.clock = Split(instant + m.offset())
	m.civil = CivilOf(m.date)
	return t.append(dst, &m)
}

// AppendInterval writes an interval, which has no names, weekdays or zone.
func (t Template) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	for _, item := range t {
		if item.keyword != nil && (item.names != nil && item.slot != meridiemSlot || slices.Contains(calendarSlots, item.slot)) {
			return nil, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	civil := Civil{int64(iv.Months / 12), int64(iv.Months % 12), int64(iv.Days)}
	return t.append(dst, &moment{civil: civil, clock: iv.Micros, isInterval: true}), nil
}

var calendarSlots = []slot{
	isoYearSlot, isoYearDaySlot, weekdaySlot, isoWeekdaySlot, isoWeekSlot, julianSlot, zoneHourSlot, zoneMinuteSlot, offsetSlot, zoneNameSlot,
}

func (t Template) append(dst []byte, m *moment) []byte {
	for i := range t {
		switch item := &t[i]; {
		case item.keyword == nil:
			dst = append(dst, item.text...)
		case m.isInterval && item.slot == quarterSlot && m.civil.Month == 0:
		case item.names != nil:
			dst = item.appendName(dst, item.names[m.value(item.slot)-1])
		case item.slot >= zoneHourSlot:
			dst = item.appendZone(dst, m)
		default:
			dst = item.appendNumber(dst, m.value(item.slot))
		}
	}
	return dst
}

func (item *templateItem) appendName(dst []byte, name string) []byte {
	switch {
	case item.text == item.name:
		name = strings.ToUpper(name)
	case item.text[0] != item.name[0]:
		name = strings.ToLower(name)
	}
	dst = append(dst, name...)
	for i := len(name); i < item.width && !item.compact; i++ {
		dst = append(dst, ' ')
	}
	return dst
}

func (item *templateItem) appendNumber(dst []byte, n int64) []byte {
	width := item.width
	switch {
	case item.slot == fractionSlot:
		n /= decimal.Pow10(int8(6 - width))
		width += int(n >> 63) // the sign takes a place
	case item.slot <= isoYearSlot && width < 4:
		n %= decimal.Pow10(int8(width))
	case item.slot == daySlot || item.slot == yearDaySlot:
		width += int(n >> 63)
	}
	if item.compact && item.slot != fractionSlot {
		width = 0
	}
	if item.name == groupedYear {
		dst = appendPadded(append(appendPadded(dst, n/1000, 0), ','), n%1000, 3)
	} else {
		dst = appendPadded(dst, n, width)
	}
	if item.ordinal != "" {
		dst = append(dst, decimal.OrdinalSuffix(n, item.ordinal == "TH")...)
	}
	return dst
}

func (item *templateItem) appendZone(dst []byte, m *moment) []byte {
	signed, magnitude := appendSign(dst, m.offset())
	switch item.slot {
	case zoneHourSlot:
		return appendPair(signed, magnitude/Hour)
	case zoneMinuteSlot:
		return appendPair(dst, magnitude/Minute%60)
	case offsetSlot:
		dst = item.appendNumber(signed, int64(magnitude/Hour))
		if magnitude%Hour != 0 {
			dst = appendPair(append(dst, ':'), magnitude/Minute%60)
		}
	case zoneNameSlot:
		if m.zone != nil {
			return item.appendName(dst, m.zone.Abbreviation(m.instant))
		}
	}
	return dst
}

func (m *moment) offset() int64 {
	if m.zone == nil {
		return 0
	}
	return m.zone.Offset(m.instant)
}

func (m *moment) value(s slot) int64 {
	switch s {
	case hourSlot:
		return m.clock / Hour
	case hour12Slot:
		if hour := m.clock / Hour % 12; hour != 0 {
			return hour
		}
		return 12
	case minuteSlot:
		return m.clock / Minute % 60
	case secondSlot:
		return m.clock / Second % 60
	case daySecondSlot:
		return m.clock / Second
	case fractionSlot:
		return m.clock % Second
	case meridiemSlot:
		return 1 + max(m.clock%Day/(Day/2), 0)
	}
	return m.dateValue(s)
}

func (m *moment) dateValue(s slot) int64 {
	switch c := m.civil; {
	case s == monthSlot:
		return c.Month
	case s == daySlot:
		return c.Day
	case s == quarterSlot:
		return (c.Month-1)/3 + 1
	case s == monthWeekSlot:
		return (c.Day-1)/7 + 1
	case s == weekSlot:
		return (m.dateValue(yearDaySlot)-1)/7 + 1
	case m.isInterval && s == yearSlot:
		return c.Year
	case m.isInterval && s == centurySlot:
		return c.Year / 100
	case m.isInterval:
		return (12*c.Year+c.Month)*daysPerMonth + c.Day
	case s == yearSlot:
		year, _ := c.eraYear()
		return year
	case s == eraSlot && c.Year <= 0:
		return 2
	case s == eraSlot:
		return 1
	case s == weekdaySlot:
		return weekday(m.date) + 1
	case s == isoYearDaySlot:
		year, _ := isoWeek(m.date)
		return m.date - isoYearStart(year) + 1
	}
	n := DateField(m.date, slotUnits[s])
	if s == isoYearSlot {
		return max(n, -n)
	}
	return n
}

var slotUnits = [slotCount]Unit{
	isoYearSlot: ISOYear, centurySlot: Centuries, yearDaySlot: DayOfYear, isoWeekdaySlot: ISODayOfWeek,
	isoWeekSlot: Weeks, julianSlot: JulianDay,
}
