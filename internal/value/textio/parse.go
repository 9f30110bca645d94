package textio

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

const spaces = " \t\n\r\f\v"

// Parse reads a value of a type, whose modifiers apply as in an assignment.
// A numeric without a precision gets a type that prints the decimals written.
func Parse(text string, t types.Type, zone *time.Location) (vector.Value, error) {
	if t.Array {
		return parseArray(text, t, zone)
	}
	x := vector.Value{Type: t}
	var err error
	switch t.Describe().Text {
	case types.BoolText:
		x.Lane, err = parseBool(text)
	case types.IntegerText:
		x.Lane, err = parseInteger(text, t)
	case types.RealText, types.DoubleText:
		x.Lane, err = parseFloat(text, t)
	case types.DecimalText:
		return parseNumeric(text, t)
	case types.DateText, types.TimeText, types.TimestampText, types.InstantText:
		x.Lane, err = datetime.NewZone(zone).Parse(text, t.Kind)
	case types.IntervalText:
		x, err = ParseInterval(text, "", "")
	case types.PlainText:
		x.Text, err = FitLength(text, t)
	default:
		var held []byte
		held, err = AppendHeld(nil, text, t)
		x.Text = string(held)
	}
	if t.HasSeconds() {
		x.Type, x.Lane = t, datetime.Round(x.Lane, t)
	}
	return x, err
}

// AppendParsed adds a row, as Parse reads it, to a vector that is empty or was filled by appending.
func AppendParsed(v *vector.Vector, text string, zone *time.Location) error {
	if v.Type.HoldsBytes() && v.Dict == nil {
		return appendParsedBytes(v, text)
	}
	x, err := Parse(text, v.Type, zone)
	switch {
	case err != nil:
		return err
	case v.Type.Is(types.NumericKind):
		decimal.Append(v, decimal.Of(x))
		return nil
	case v.Type.Array, v.Dict != nil:
		return v.AppendValue(x)
	}
	appendLane(v, x.Lane)
	if v.High != nil {
		v.High = append(v.High, x.High)
	}
	return nil
}

func appendParsedBytes(v *vector.Vector, text string) error {
	from := len(v.Bytes)
	extended, err := AppendHeld(v.Bytes, text, v.Type)
	if err != nil {
		return err
	}
	v.Bytes = extended
	appendLane(v, 0)
	return v.FinishText(v.Len()-1, from)
}

func appendLane(v *vector.Vector, lane int64) {
	v.Data, v.Const = append(v.Data, lane), false
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
}

// ParseInterval reads an interval with the fields of a qualifier, such as "day" and "second", or with none.
func ParseInterval(text, firstField, lastField string) (vector.Value, error) {
	iv, err := datetime.ParseInterval(text, datetime.LookupUnit(firstField), datetime.LookupUnit(lastField))
	return iv.Value(), err
}

// FitLength checks a text against the length of a varchar or a char, and pads the latter. Only spaces may be cut off.
func FitLength(text string, t types.Type) (string, error) {
	if !t.HasLength() {
		return text, nil
	}
	kept := PrefixLength(text, int64(t.Length))
	if strings.TrimLeft(text[kept:], " ") != "" {
		return "", sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t.Elem())
	}
	if t.Kind == types.CharKind {
		return text[:kept] + strings.Repeat(" ", max(int(t.Length)-utf8.RuneCountInString(text[:kept]), 0)), nil
	}
	return text[:kept], nil
}

// PrefixLength returns how many bytes the first characters of a text take.
func PrefixLength(text string, characters int64) int {
	if characters >= int64(len(text)) {
		return len(text)
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			if characters <= 0 {
				return i
			}
			characters--
		}
	}
	return len(text)
}

func syntaxError(text string, t types.Type) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t, text)
}

func trim(text string) string {
	if text != "" && text[0] > ' ' && text[len(text)-1] > ' ' {
		return text
	}
	return strings.Trim(text, spaces)
}

func parseBool(text string) (int64, error) {
	switch strings.ToLower(trim(text)) {
	case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1":
		return 1, nil
	case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0":
		return 0, nil
	}
	return 0, syntaxError(text, types.Bool)
}

func parseInteger(text string, t types.Type) (int64, error) {
	bitSize, digits := 16<<(t.Kind-types.Int2Kind), trim(text)
	n, err := strconv.ParseInt(digits, 10, bitSize)
	if errors.Is(err, strconv.ErrSyntax) {
		// Go's syntax with base prefixes and underscores is PostgreSQL's, but that a leading zero means octal.
		unsigned := strings.TrimLeft(digits, "+-")
		sign := digits[:len(digits)-len(unsigned)]
		for len(unsigned) > 1 && unsigned[0] == '0' && unsigned[1] <= '_' && !strings.ContainsAny(unsigned[1:2], "XOB+-") {
			unsigned = strings.TrimPrefix(unsigned[1:], "_")
		}
		n, err = strconv.ParseInt(sign+unsigned, 0, bitSize)
	}
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
	}
	return 0, syntaxError(text, t)
}

func parseFloat(text string, t types.Type) (int64, error) {
	digits := trim(text)
	if len(digits) == len("-nan") && strings.ContainsAny(digits[:1], "+-") && strings.EqualFold(digits[1:], "nan") {
		digits = digits[1:] // C's printf gives NaN a sign, which Go refuses
	}
	f, err := strconv.ParseFloat(digits, 32<<(t.Kind-types.Float4Kind))
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(digits, "_") {
		return 0, syntaxError(text, t)
	}
	if err != nil || f == 0 && !isZero(digits) {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, digits, t)
	}
	return int64(math.Float64bits(f)), nil
}

// isZero reports whether a valid number has no other digit before its exponent.
func isZero(number string) bool {
	rest := strings.TrimLeft(number, "+-0.")
	return rest == "" || rest[0] > '9'
}

func parseNumeric(text string, t types.Type) (vector.Value, error) {
	d, err := decimal.Parse(text)
	if err == nil && t.Precision > 0 {
		d, err = d.Constrain(t.Precision, t.Scale)
	}
	x := d.Value()
	if t.Precision > 0 {
		x.Type = t
	}
	return x, err
}
