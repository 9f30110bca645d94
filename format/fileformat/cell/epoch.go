package cell

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/minidb/minidb/internal/value/types"
)

// SerialDay is the unit of a spreadsheet's dates. They count from 1899-12-30, not from 1970, and are in local time.
const SerialDay = 24 * time.Hour

const (
	serialOf1970 = 25569
	serialDigits = 5 // of the days from 1927 to 2173
)

// SerialDate returns the date that a cell would be in a spreadsheet, if that is one from 1970 to 2049.
func SerialDate(text []byte) (date time.Time, plausible bool) {
	text = bytes.TrimSpace(text)
	days, _ := strconv.Atoi(borrow(text[:countDigits(text)]))
	date = time.Date(1970, time.January, 1+days-serialOf1970, 0, 0, 0, 0, time.UTC)
	return date, days >= serialOf1970 && date.Year() < 2050
}

// isEpoch reports whether a cell of a date or time column is a count since 1970. The lengths that are
// left out are those of 250312, 20250312 and 20250312090145, unless an option gives the count's unit.
func (c *Converter) isEpoch(text []byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
	if len(whole) == 0 || countDigits(whole) < len(whole) || countDigits(fraction) < len(fraction) {
		return false
	}
	const ordinalDate = len("2025.071")
	spellsDate := len(whole) == 6 || len(whole) == 8 || len(whole) == 14 || len(whole) == 4 && len(text) == ordinalDate
	return c.spelling.epochUnit != 0 || !spellsDate
}

// withDecimalPoint respells a count such as 45306,5. A comma after more than three digits is no mark of thousands.
func withDecimalPoint(text []byte) []byte {
	const longestGroup = 3
	whole := countDigits(text)
	if whole <= longestGroup || whole == len(text) || text[whole] != ',' {
		return text
	}
	return bytes.Replace(text, []byte(","), []byte("."), 1)
}

// epoch converts such a count. Its unit is never guessed.
func (c *Converter) epoch(text []byte) (int64, error) {
	unit := c.spelling.epochUnit
	switch unit {
	case 0:
		return 0, errEpoch(text)
	case SerialDay:
		return c.serial(text)
	}
	nanos, fits := shortEpoch(text, unit)
	instant := time.Unix(0, nanos)
	if !fits {
		count, _ := new(big.Rat).SetString(string(text)) // isEpoch has checked it
		count.Mul(count, big.NewRat(int64(unit), int64(time.Microsecond)))
		micros := new(big.Int).Quo(count.Num(), count.Denom())
		instant = time.UnixMicro(micros.Int64())
		if !micros.IsInt64() || instant.UTC().Year() < 1 || instant.UTC().Year() > 9999 {
			return 0, errEpochRange(text)
		}
	}
	if c.spelling.Type.Kind == types.TimestampTZKind {
		return instant.UnixMicro(), nil
	}
	return c.parseWallClock(instant.In(c.zone))
}

// serial converts a spreadsheet's date. Its fraction of a day is rounded as far as its digits are good:
// 45306.39583 is 09:30:00, and not 09:29:59.712.
func (c *Converter) serial(text []byte) (int64, error) {
	const lastDay, millisecondDigits = 2958465, 8 // 9999-12-31; 1e-8 of a day is less than a millisecond
	days, err := strconv.ParseFloat(borrow(text), 64)
	if err != nil || days < 0 || days >= lastDay+1 {
		return 0, errEpochRange(text)
	}
	step := time.Second
	if _, fraction, _ := bytes.Cut(text, []byte(".")); len(fraction) >= millisecondDigits {
		step = time.Millisecond
	}
	steps := int64(math.Round((days - serialOf1970) * float64(SerialDay/step)))
	return c.parseWallClock(time.UnixMilli(steps * step.Milliseconds()).UTC())
}

// parseWallClock converts what a clock shows at t, whatever the zone of t is.
func (c *Converter) parseWallClock(t time.Time) (int64, error) {
	c.scratch = t.AppendFormat(c.scratch[:0], "2006-01-02 15:04:05.999999")
	return c.parse(c.scratch)
}

// shortEpoch returns a count as nanoseconds, if they are whole and fit.
func shortEpoch(text []byte, unit time.Duration) (nanos int64, fits bool) {
	value, _, scale, ok := scanPlain(text, '.')
	if !ok || int64(unit)%powersOfTen[scale] != 0 {
		return 0, false
	}
	factor := int64(unit) / powersOfTen[scale]
	return value * factor, value*factor/factor == value
}
