package cell

import (
	"bytes"
	"math/big"
	"time"

	"github.com/minidb/minidb/internal/value/types"
)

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

// epoch converts such a count. Its unit is never guessed.
func (c *Converter) epoch(text []byte) (int64, error) {
	unit := c.spelling.epochUnit
	if unit == 0 {
		return 0, errEpoch(text)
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
	c.scratch = instant.In(c.zone).AppendFormat(c.scratch[:0], "2006-01-02 15:04:05.999999")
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
