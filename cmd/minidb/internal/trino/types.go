package trino

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// In a translated query every type is held as Trino's type of the same name, with three exceptions:
//
//	numeric without a scale   a decimal of whatever scale Trino derives, which is exact for all but quotients
//	timestamptz               a timestamp in UTC
//	interval                  a bigint of microseconds, since Trino's own stops at milliseconds

var typeNames = map[types.Kind]string{
	types.BoolKind: "boolean", types.Int2Kind: "smallint", types.Int4Kind: "integer", types.Int8Kind: "bigint",
	types.Float4Kind: "real", types.Float8Kind: "double", types.NumericKind: "decimal(1,0)", types.TextKind: "varchar",
	types.UnknownKind: "varchar", types.DateKind: "date", types.TimeKind: "time(6)", types.TimestampKind: "timestamp(6)",
	types.TimestampTZKind: "timestamp(6)", types.IntervalKind: "bigint",
}

const (
	microsPerMilli = 1000
	microsPerDay   = 86_400_000_000
)

func (t *translator) typeName(of types.Type) string {
	name, ok := typeNames[of.Kind]
	switch {
	case !ok || of.Scale < 0 || of.Precision > 0 && of.Scale > of.Precision:
		return t.refuse("type "+of.String(), "Trino has no type that behaves like it.")
	case of.Precision > 0:
		name = fmt.Sprintf("decimal(%d,%d)", of.Precision, of.Scale)
	}
	if of.Array {
		return "array(" + name + ")"
	}
	return name
}

func (t *translator) constant(value vector.Value) string {
	kind := value.Type.Kind
	switch {
	case value.Null:
		return "CAST(NULL AS " + t.typeName(value.Type) + ")"
	case value.Type.Array && len(value.Elems) == 0:
		return "CAST(ARRAY[] AS " + t.typeName(value.Type) + ")"
	case value.Type.Array:
		return "ARRAY[" + list(mapSlice(value.Elems, t.constant)) + "]"
	case kind == types.BoolKind:
		return strconv.FormatBool(value.Lane != 0)
	case kind == types.TextKind || kind == types.UnknownKind:
		return textLiteral(value.Text)
	case value.Type.HoldsBytes():
		return t.typeName(value.Type) // which refuses
	case kind == types.IntervalKind:
		return "BIGINT '" + t.intervalMicros(value) + "'"
	case kind == types.Int4Kind && value.Lane >= 0:
		return strconv.FormatInt(value.Lane, 10)
	case kind == types.TimestampTZKind:
		value.Type = types.Timestamp
	}
	text := textio.Format(value, time.UTC)
	switch {
	case kind == types.NumericKind:
		return "DECIMAL '" + text + "'"
	case value.Type.IsNumber():
		return strings.ToUpper(t.typeName(value.Type)) + " '" + text + "'"
	case strings.Trim(text, "0123456789-:. ") != "" || text == "24:00:00":
		return t.refuse("the value "+text, "Trino's dates and times have no such value.")
	}
	return "CAST('" + text + "' AS " + t.typeName(value.Type) + ")"
}

// textLiteral escapes control characters, so that a literal stays on one line and is safe to print.
func textLiteral(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return sqltext.QuoteString(text)
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r == '\\' {
			fmt.Fprintf(&escaped, `\%04X`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "U&" + sqltext.QuoteString(escaped.String())
}

func (t *translator) intervalMicros(value vector.Value) string {
	months, _ := vector.UnpackMonthsDays(value.High)
	micros, fits := vector.IntervalMicros(value.High, value.Lane)
	if months != 0 || !fits {
		return t.refuse("the interval "+textio.Format(value, time.UTC), "Months can only be added to a time, or taken from it.")
	}
	return strconv.FormatInt(micros, 10)
}

// inUTC refuses what depends on the time zone, unless that is UTC.
func (t *translator) inUTC(what string) {
	if name := t.env.Zone.String(); name != "UTC" && name != "Etc/UTC" {
		t.refuse(what+" in time zone "+name, "Trino resolves daylight-saving changes by other rules. SET timezone = 'UTC' allows it.")
	}
}

const (
	// roundHalfEven is how floats round in minidb; Trino rounds halves away from zero.
	roundHalfEven = "IF(abs($1 - truncate($1)) = 0.5e0, 2 * round($1 / 2), round($1))"
	// epochMicros reads the last three digits from the text, since Trino's arithmetic on times stops at milliseconds.
	epochMicros = "(date_diff('millisecond', TIMESTAMP '1970-01-01 00:00:00', date_trunc('millisecond', $1)) * 1000" +
		" + CAST(substr(CAST($1 AS varchar), -3) AS bigint))"
	trimFraction = `regexp_replace(CAST($1 AS varchar), '\.?0*$')`
)

// sameSpellings are the texts that both engines read alike. Trino takes '12-05-24' for the year 12, and '1d' for a double.
var sameSpellings = map[types.Type]string{
	types.Date:   `^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}$`,
	types.Float8: `^([-+]?([0-9.]+([eE][-+]?[0-9]+)?|Infinity)|NaN)$`,
}

func (t *translator) cast(value string, from, to types.Type) string {
	if from.Base() != to.Base() && (from.Kind == types.TimestampTZKind || to.Kind == types.TimestampTZKind) {
		t.inUTC("a cast of timestamptz")
	}
	plain := "CAST(" + value + " AS " + t.typeName(to) + ")"
	switch base := to.Base(); {
	case base == types.Text:
		text := t.toText(value, from)
		if to.HasLength() {
			return fmt.Sprintf("substr(%s, 1, %d)", text, to.Length)
		}
		return text
	case from.Base() == base && to.Precision == 0:
		return value
	case from.IsInteger() && base == types.Numeric && to.Precision == 0:
		return "CAST(" + value + " AS decimal(" + map[types.Type]string{types.Int2: "5", types.Int4: "10", types.Int8: "19"}[from] + ",0))"
	case from.IsFloat() && to.IsInteger():
		return "CAST(" + fill(roundHalfEven, value) + " AS " + t.typeName(to) + ")"
	case from == types.Float8 && base == types.Numeric:
		// minidb keeps 15 digits.
		template := "CAST(IF($1 IS NOT NULL, format('%.14e', $1)) AS decimal(38,20))"
		if to.Precision == 0 || to.Scale > 20 {
			template = accurate(template, "$1")
		}
		return t.cast(fill(template, value), types.Numeric, to)
	case from.IsNumber() && to.IsNumber() && (from != types.Float4 || base != types.Numeric),
		from == types.Bool && to.IsInteger(), from.IsInteger() && to == types.Bool,
		isMoment(from) && isMoment(to),
		from.Array && to.Array && from.Elem().IsInteger() && (to.Elem().IsInteger() || to.Elem().IsFloat()):
		return plain
	case isMoment(from) && to == types.Time:
		// Trino's own cast is a second out before 1970.
		return "CAST(substr(CAST(" + value + " AS varchar), -15) AS time(6))"
	case from.Base() == types.Text && sameSpellings[to] != "":
		message := "the text is not in the plain form of type " + to.String() + ", the only one that Trino reads as minidb does"
		return fill(failing("NOT regexp_like(trim($1), '"+sameSpellings[to]+"')", message, "CAST(trim($1) AS "+t.typeName(to)+")"), value)
	case from.Base() == types.Text && (to.IsInteger() || to.Precision > 0 && !to.Array):
		return "CAST(trim(" + value + ") AS " + t.typeName(to) + ")"
	}
	return t.refuseCast(from, to)
}

func (t *translator) toText(value string, from types.Type) string {
	switch {
	case from.Base() == types.Text:
		return value
	case from.IsInteger(), from == types.Bool, from == types.Date, from.Is(types.NumericKind) && from.Precision > 0:
		return "CAST(" + value + " AS varchar)"
	case from == types.Timestamp, from == types.Time:
		return fill(trimFraction, value)
	}
	return t.refuseCast(from, types.Text)
}

func (t *translator) refuseCast(from, to types.Type) string {
	return t.refuse(fmt.Sprintf("a cast from %s to %s", from, to), "Trino's cast can give another value.")
}

func isMoment(of types.Type) bool {
	return of == types.Date || of == types.Timestamp || of == types.TimestampTZ
}
