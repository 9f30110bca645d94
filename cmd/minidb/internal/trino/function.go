package trino

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// failing returns a template that raises an error where minidb does and Trino would give NaN or an infinity.
func failing(condition, message, otherwise string) string {
	return "IF(" + condition + ", fail('" + message + "'), " + otherwise + ")"
}

// templates translates calls by name and by the classes of their arguments: see classOf.
var templates = map[string]string{
	"+ i i": "($1 + $2)", "- i i": "($1 - $2)", "* i i": "($1 * $2)", "/ i i": "($1 / $2)", "% i i": "($1 % $2)",
	"+ n n": "($1 + $2)", "- n n": "($1 - $2)", "* n n": "($1 * $2)", "/ n n": quotient, "% n n": "($1 % $2)",
	"+ f f": "($1 + $2)", "- f f": "($1 - $2)", "* f f": "($1 * $2)", "/ f f": failing("$2 = 0 AND $1 IS NOT NULL", "division by zero", "$1 / $2"),
	"- i": "(-$1)", "- n": "(-$1)", "- f": "(-$1)", "- v": "(-$1)", "+ i": "$1", "+ n": "$1", "+ f": "$1",
	"mod i i": "($1 % $2)", "mod n n": "($1 % $2)",
	"abs i": "abs($1)", "abs n": "abs($1)", "abs f": "abs($1)", "sign n": "sign($1)", "sign f": "sign($1)",
	"floor n": "floor($1)", "floor f": "floor($1)", "ceil n": "ceil($1)", "ceil f": "ceil($1)", "ceiling n": "ceil($1)", "ceiling f": "ceil($1)",
	"round n": "round($1)", "round n i": "round($1, $2)", "round f": roundHalfEven,
	"trunc n": "truncate($1)", "trunc n i": "truncate($1, $2)", "trunc f": "truncate($1)",
	"sqrt f": failing("$1 < 0", "cannot take square root of a negative number", "sqrt($1)"),
	"ln f":   failing("$1 <= 0", "cannot take logarithm of a number that is not positive", "ln($1)"),
	"log f":  failing("$1 <= 0", "cannot take logarithm of a number that is not positive", "log10($1)"),
	"exp f":  "exp($1)", "power f f": power, "pow f f": power, "^ f f": power,

	"|| t t": "($1 || $2)", "length t": "CAST(length($1) AS integer)", "char_length t": "CAST(length($1) AS integer)",
	"lower t": "lower($1)", "upper t": "upper($1)", "reverse t": "reverse($1)", "starts_with t t": "starts_with($1, $2)",
	"strpos t t": "CAST(strpos($1, $2) AS integer)", "position t t": "CAST(strpos($1, $2) AS integer)",
	"btrim t": "trim($1, ' ')", "ltrim t": "ltrim($1, ' ')", "rtrim t": "rtrim($1, ' ')",
	"btrim t t": "trim($1, $2)", "ltrim t t": "ltrim($1, $2)", "rtrim t t": "rtrim($1, $2)",
	"replace t t t": "IF($2 = '' AND $3 IS NOT NULL, $1, replace($1, $2, $3))",
	"substr t i":    "substr($1, greatest($2, 1))", "substring t i": "substr($1, greatest($2, 1))",
	"substr t i i": substring, "substring t i i": substring,
	"left t i":   "substr($1, 1, IF($2 < 0, length($1) + $2, $2))",
	"right t i":  "substr($1, IF($2 < 0, 1 - $2, greatest(length($1) - $2, 0) + 1))",
	"lpad t i t": "IF($3 = '', substr($1, 1, $2), lpad($1, greatest($2, 0), $3))",
	"rpad t i t": "IF($3 = '', substr($1, 1, $2), rpad($1, greatest($2, 0), $3))",
	"split_part t t i": failing("$3 = 0", "field position must not be zero",
		"IF($1 IS NOT NULL AND $2 IS NOT NULL AND $3 IS NOT NULL, coalesce(element_at(IF($2 = '', ARRAY[$1], split($1, $2)), $3), ''))"),
	"~~ t t": `($1 LIKE $2 ESCAPE '\')`, "!~~ t t": `($1 NOT LIKE $2 ESCAPE '\')`,
	"~~* t t": `(lower($1) LIKE lower($2) ESCAPE '\')`, "!~~* t t": `(lower($1) NOT LIKE lower($2) ESCAPE '\')`,

	"+ d i": "date_add('day', $2, $1)", "+ i d": "date_add('day', $1, $2)", "- d i": "date_add('day', -$2, $1)",
	"- d d": "CAST(date_diff('day', $2, $1) AS integer)",
	"- s s": "(" + epochMicros + " - " + strings.ReplaceAll(epochMicros, "$1", "$2") + ")",
	"+ v v": "($1 + $2)", "- v v": "($1 - $2)",

	function.Subscript + " a i": "IF($2 > 0, element_at($1, $2))", "cardinality a": "CAST(cardinality($1) AS integer)",
	"array_length a i": "IF($2 = 1, CAST(nullif(cardinality($1), 0) AS integer))",
}

var (
	power     = failing("$1 = 0 AND $2 < 0 OR $1 < 0 AND $2 <> floor($2)", "invalid argument for power", "power($1, $2)")
	substring = failing("$3 < 0", "negative substring length not allowed", "substr($1, greatest($2, 1), $3 + least($2 - 1, 0))")
)

func classOf(of types.Type) string {
	switch {
	case of.Array:
		return "a"
	case of.IsInteger():
		return "i"
	case of.IsFloat():
		return "f"
	}
	return map[types.Kind]string{
		types.NumericKind: "n", types.TextKind: "t", types.DateKind: "d",
		types.TimestampKind: "s", types.TimestampTZKind: "s", types.IntervalKind: "v",
	}[of.Kind]
}

func (t *translator) call(e *plan.Call) string {
	name := e.Func.Name
	classes := strings.Join(mapSlice(e.Func.Args, classOf), " ")
	if template, ok := templates[name+" "+classes]; ok {
		args := mapSlice(e.Args, t.expr)
		switch {
		case strings.Contains(name, "~~"):
			args[1] = likePattern(e.Args[1], args[1])
		case name == "*" && classes == "n n" && t.quotients.reach(e.Args[0]) && t.quotients.reach(e.Args[1]):
			template = longProduct
		}
		return fill(template, args...)
	}
	switch {
	case e.IsCast():
		return t.cast(t.expr(e.Args[0]), e.Args[0].Type(), e.Type())
	case name == function.ArrayConstructor:
		return "ARRAY[" + list(mapSlice(e.Args, t.expr)) + "]"
	case (name == "greatest" || name == "least") && !e.Type().Array && !e.Type().IsFloat():
		return t.extreme(name, mapSlice(e.Args, t.expr))
	case (name == "concat" || name == "||") && !e.Type().Array:
		return t.concatenation(e)
	case name == "array_to_string" && strings.HasPrefix(classes, "a t") &&
		(e.Args[0].Type().Kind == types.TextKind || e.Args[0].Type().Elem().IsInteger()):
		return "array_join(" + list(mapSlice(e.Args, t.expr)) + ")"
	case (name == "+" || name == "-") && (classes == "s v" || classes == "d v"):
		return t.shifted(e.Args[0], name, e.Args[1])
	case name == "+" && (classes == "v s" || classes == "v d"):
		return t.shifted(e.Args[1], name, e.Args[0])
	case name == "date_trunc" && classes == "t s", (name == "extract" || name == "date_part") && len(e.Args) == 2:
		return t.calendarCall(e)
	case e.Func.Volatility == function.Volatile:
		return t.refuse("the volatile function "+name, "Trino may call it more often, or less.")
	}
	return t.refuseCall(name, e.Func.Args)
}

// likeEscapes finds a backslash before an ordinary character, which Trino refuses, or else one that it needs.
var likeEscapes = regexp.MustCompile(`\\([^%_\\])|(\\[%_\\])`)

// likePattern drops the backslashes that change nothing from a pattern, which has been written as text.
func likePattern(pattern plan.Expr, text string) string {
	const kept = "${1}${2}"
	constant, ok := pattern.(*plan.Const)
	switch {
	case !ok:
		return "regexp_replace(" + text + ", '" + likeEscapes.String() + "', '$1$2')"
	case constant.Value.Null:
		return text
	}
	return textLiteral(likeEscapes.ReplaceAllString(constant.Value.Text, kept))
}

func (t *translator) refuseCall(name string, args []types.Type) string {
	return t.refuse(name+"("+list(mapSlice(args, func(arg types.Type) string { return arg.Base().String() }))+")",
		"No function of Trino's is known to give the same results.")
}

// extreme skips NULLs, which make Trino's greatest and least NULL.
func (t *translator) extreme(name string, args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	some := t.bounded(t.coalesce(args))
	if len(some)*len(args) > maxText {
		return t.refuse(name+" of so many values", "Each must be written out again for every other.")
	}
	return name + "(" + list(mapSlice(args, func(arg string) string { return t.coalesce([]string{arg, some}) })) + ")"
}

func (t *translator) concatenation(e *plan.Call) string {
	parts := mapSlice(e.Args, func(arg plan.Expr) string {
		text := t.toText(t.expr(arg), arg.Type())
		if e.Func.Name == "||" {
			return text
		}
		if arg.Type() == types.Bool {
			text = "substr(" + text + ", 1, 1)"
		}
		return "coalesce(" + text + ", '')"
	})
	return "(" + strings.Join(parts, " || ") + ")"
}

// shifted adds an interval to a time, or takes it away: months first, then days, then the rest.
func (t *translator) shifted(moment plan.Expr, op string, interval plan.Expr) string {
	span, ok := interval.(*plan.Const)
	if !ok || span.Value.Lane%microsPerMilli != 0 {
		return t.refuse("adding this interval to a time", "It must be a constant of whole milliseconds, where Trino's arithmetic stops.")
	}
	text := t.expr(moment)
	switch {
	case span.Value.Null:
		return t.constant(vector.Null(types.Timestamp))
	case moment.Type() == types.Date:
		text = t.cast(text, types.Date, types.Timestamp)
	case moment.Type() == types.TimestampTZ && span.Value.High != 0:
		t.inUTC("adding days or months to a timestamptz")
	}
	months, days := vector.UnpackMonthsDays(span.Value.High)
	units := []string{"month", "day", "millisecond"}
	for i, amount := range []int64{int64(months), int64(days), span.Value.Lane / microsPerMilli} {
		if op == "-" {
			amount = -amount
		}
		if amount != 0 {
			text = fmt.Sprintf("date_add('%s', %d, %s)", units[i], amount, text)
		}
	}
	return text
}

var (
	truncationUnits = []string{"second", "minute", "hour", "day", "week", "month", "quarter", "year"}
	calendarFields  = map[string]string{
		"year": "year($1)", "quarter": "quarter($1)", "month": "month($1)", "week": "week($1)", "day": "day($1)", "doy": "day_of_year($1)",
		"isodow": "day_of_week($1)", "dow": "(day_of_week($1) % 7)", "hour": "hour($1)", "minute": "minute($1)",
	}
)

// calendarCall translates date_trunc, extract or date_part.
func (t *translator) calendarCall(e *plan.Call) string {
	name, of := e.Func.Name, e.Args[1].Type()
	constant, ok := e.Args[0].(*plan.Const)
	if !ok {
		return t.refuse(name+" with a field that is not a constant", "Each field has a translation of its own.")
	}
	field, value := strings.ToLower(constant.Value.Text), t.expr(e.Args[1])
	if of == types.TimestampTZ && field != "epoch" {
		t.inUTC(name)
	}
	var number string
	switch {
	case name == "date_trunc" && slices.Contains(truncationUnits, field):
		return "date_trunc('" + field + "', " + value + ")"
	case name != "date_trunc" && calendarFields[field] != "" && isMoment(of):
		number = "CAST(" + fill(calendarFields[field], value) + " AS decimal(19,0))"
	case name != "date_trunc" && field == "epoch" && (isMoment(of) || of == types.Interval):
		number = "(CAST(" + t.micros(value, of) + " AS decimal(19,0)) * DECIMAL '0.000001')"
	default:
		return t.refuse(fmt.Sprintf("%s of %s from %s", name, field, of), "Trino has no such field, or counts it differently.")
	}
	if e.Type() == types.Float8 {
		return "CAST(" + number + " AS double)"
	}
	return number
}

// micros returns the microseconds of an interval, or those since 1970.
func (t *translator) micros(value string, of types.Type) string {
	switch of {
	case types.Interval:
		return value
	case types.Date:
		value = t.cast(value, of, types.Timestamp)
	}
	return fill(epochMicros, value)
}
