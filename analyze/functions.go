package analyze

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
)

// ownFunctions are the calls that become a part of the plan, and so are in no registry.
var ownFunctions = [][4]string{
	{"coalesce", "any, ...", "the same", "the first argument that is not NULL"},
	{"nullif", "any, any", "the same", "the first argument, or NULL if it equals the second"},
	{"pg_typeof", "any", "text", "the name of the argument's type"},
	{"pg_input_is_valid", "text, 'type'", "boolean", "whether the text can be cast to the type"},
	{"grouping", "key, ...", "integer", "a bit for each key of GROUP BY, which is 1 if the row's grouping set leaves it out"},
	{"unnest", "any[]", "setof any", "a row for each element"},
	{"generate_series", "first, last [, step]", "setof the same", "a row for each number or time"},
	{"json_each", "json", "setof (key text, value json)", "in FROM: a row for each field of an object"},
	{"json_each_text", "json", "setof (key text, value text)", "in FROM: a row for each field of an object"},
	{"json_to_record", "json", "record", "in FROM, with AS t(name type, ...): an object's fields as columns"},
	{"json_to_recordset", "json", "setof record", "in FROM, with AS t(name type, ...): a row for each object of an array"},
	{"jsonb_each", "jsonb", "setof (key text, value jsonb)", "in FROM: a row for each field of an object"},
	{"jsonb_each_text", "jsonb", "setof (key text, value text)", "in FROM: a row for each field of an object"},
	{"jsonb_to_record", "jsonb", "record", "in FROM, with AS t(name type, ...): an object's fields as columns"},
	{"jsonb_to_recordset", "jsonb", "setof record", "in FROM, with AS t(name type, ...): a row for each object of an array"},
	{"generate_subscripts", "any[], integer", "setof integer", "a row for each subscript"},

	{"row_number", "", "bigint", "over a window: the row's number in its partition"},
	{"rank", "", "bigint", "over a window: the number of the row's first peer"},
	{"dense_rank", "", "bigint", "over a window: the rank without gaps"},
	{"percent_rank", "", "double precision", "over a window: the share of the other rows that rank lower"},
	{"cume_dist", "", "double precision", "over a window: the share of rows up to the row's last peer"},
	{"ntile", "integer", "integer", "over a window: the row's bucket, of so many of equal size"},
	{"lag", "any [, offset [, default]]", "the same", "over a window: the value on an earlier row"},
	{"lead", "any [, offset [, default]]", "the same", "over a window: the value on a later row"},
	{"first_value", "any", "the same", "over a window: the value on the frame's first row"},
	{"last_value", "any", "the same", "over a window: the value on the frame's last row"},
	{"nth_value", "any, integer", "the same", "over a window: the value on that row of the frame"},

	{"prev", "any [, offset]", "the same", "in a pattern: the value on an earlier row"},
	{"next", "any [, offset]", "the same", "in a pattern: the value on a later row"},
	{"first", "any [, offset]", "the same", "in a pattern: the value on the variable's first row"},
	{"last", "any [, offset]", "the same", "in a pattern: the value on the variable's last row"},
	{"classifier", "[variable]", "text", "in a pattern: the row's label"},
	{"match_number", "", "bigint", "in a pattern: the match's number in its partition"},
	{"match_status", "", "text", "in a pattern: matched, timeout or pending"},
}

// Functions lists the overloads of every built-in function and operator, of whatever kind, by name.
func Functions() []function.Entry {
	entries := slices.Concat(function.List(), aggregate.List())
	for _, own := range ownFunctions {
		entries = append(entries, function.Entry{Name: own[0], Args: own[1], Result: own[2], Doc: own[3]})
	}
	slices.SortStableFunc(entries, func(a, b function.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// IsWindowFunction reports whether a name is that of a function that needs OVER.
func IsWindowFunction(name string) bool {
	_, isWindow := windowFuncs[name]
	return isWindow
}

// FunctionNames returns the names of the Functions that are not operators.
func FunctionNames() []string {
	named := slices.DeleteFunc(Functions(), func(entry function.Entry) bool { return entry.Operator })
	return slices.Compact(mapSlice(named, func(entry function.Entry) string { return entry.Name }))
}

// withAdvice tells how to mend the commonest calls that no overload takes. It passes any other err on, also nil.
func withAdvice(err error, name string, args ...operand) error {
	switch {
	case err == nil || len(args) != 2:
		return err
	case name == "==":
		return sqlerr.From(err).WithHint("Compare with a single =.")
	case name == "=" && !args[0].Type().Array && args[1].Type().Array:
		return sqlerr.From(err).WithHint("To look for a value in an array, write x = ANY (array).")
	}
	return err
}

// navigationFor gives what does a window function's job inside a pattern.
var navigationFor = map[string]string{
	"lag": "PREV", "lead": "NEXT", "first_value": "FIRST", "last_value": "LAST", "nth_value": "FIRST with an offset",
	"row_number": "count(*)",
}

// foreignFunctions gives what to write in place of the functions that users of Trino and other engines reach for.
var foreignFunctions = map[string]string{
	"approx_distinct":       "count(DISTINCT x)",
	"approx_percentile":     "percentile_cont(fraction) WITHIN GROUP (ORDER BY x)",
	"arbitrary":             "any_value(x)",
	"arg_max":               "max_by(value, key)",
	"arg_min":               "min_by(value, key)",
	"array_join":            "array_to_string(array, delimiter)",
	"contains":              "x = ANY (array), or strpos(text, part) > 0",
	"count_if":              "count(*) FILTER (WHERE condition)",
	"date_diff":             timeDifference,
	"date_format":           "to_char(ts, 'YYYY-MM-DD HH24:MI:SS')",
	"date_parse":            "to_timestamp(text, 'YYYY-MM-DD HH24:MI:SS')",
	"dateadd":               "ts + n * INTERVAL '1 day'",
	"datediff":              timeDifference,
	"day":                   "extract(day FROM ts)",
	"element_at":            "array[n]",
	"from_unixtime":         "to_timestamp(seconds)",
	"group_concat":          "string_agg(x, delimiter ORDER BY key)",
	"hour":                  "extract(hour FROM ts)",
	"if":                    "CASE WHEN condition THEN a ELSE b END",
	"iff":                   "CASE WHEN condition THEN a ELSE b END",
	"ifnull":                "coalesce(a, b)",
	"json_extract":          "j -> 'key', or j ->> 'key' for text",
	"len":                   "length(text), or cardinality(array)",
	"listagg":               "string_agg(x, delimiter ORDER BY key)",
	"match_sequence_number": "count(*), which in MEASURES numbers the rows of a match",
	"month":                 "extract(month FROM ts)",
	"nvl":                   "coalesce(a, b)",
	"regexp_extract":        "(regexp_match(text, expression))[group]",
	"sequence":              "generate_series(first, last, step)",
	"split":                 "string_to_array(text, delimiter)",
	"strftime":              "to_char(ts, 'YYYY-MM-DD HH24:MI:SS')",
	"strptime":              "to_timestamp(text, 'YYYY-MM-DD HH24:MI:SS')",
	"time_bucket":           "date_bin(width, ts, origin)",
	"timediff":              timeDifference,
	"timestampadd":          "ts + n * INTERVAL '1 day'",
	"timestampdiff":         timeDifference,
	"timestamp_diff":        timeDifference,
	"to_unixtime":           "extract(epoch FROM ts)",
	"typeof":                "pg_typeof(x)",
	"year":                  "extract(year FROM ts)",
}

const timeDifference = "b - a for an interval, or extract(epoch FROM b - a) for seconds"

// foreignColumns does the same for the names that Oracle reads as values.
var foreignColumns = map[string]string{
	"rownum":       "LIMIT n to keep the first rows, or row_number() OVER () to number them",
	"sysdate":      "now(), or current_date",
	"systimestamp": "now()",
}
