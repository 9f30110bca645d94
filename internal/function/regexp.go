package function

import (
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (r registry) definePatterns() {
	s := types.Text
	r.define("~~", "LIKE", like(false, false))
	r.define("!~~", "NOT LIKE", like(false, true))
	r.define("~~*", "ILIKE", like(true, false))
	r.define("!~~*", "NOT ILIKE", like(true, true))
	r.define("like_escape", "a LIKE pattern with an escape character, rewritten for the backslash", takes(s, s).appends(likeEscape))
	similar := func(args arguments, row int) (string, error) {
		return similarToRegexp(args.text(0, row), args.textOr(1, row, `\`))
	}
	r.define("similar_to_escape", "a SIMILAR TO pattern as a regular expression", takes(s).cuts(similar), takes(s, s).cuts(similar))

}

func (r registry) defineRegexCalls() {
	s, i, b, list := types.Text, types.Int4, types.Bool, types.Text.ArrayOf()
	flags, start, nth := regexParameter{name: "flags"}, regexParameter{"start", 1, math.MaxInt32}, regexParameter{"n", 1, math.MaxInt32}
	end, group := regexParameter{"endoption", 0, 1}, regexParameter{"subexpr", 0, math.MaxInt32}
	r.define("~", "", regexCall{do: testMatch(true)}.overloads(b)...)
	r.define("!~", "no match of a regular expression", regexCall{do: testMatch(false)}.overloads(b)...)
	r.define("~*", "a match in any case", regexCall{do: testMatch(true), flags: "i"}.overloads(b)...)
	r.define("!~*", "no match in any case", regexCall{do: testMatch(false), flags: "i"}.overloads(b)...)
	r.define("regexp_like", "whether a regular expression matches", regexCall{do: testMatch(true)}.overloads(b, flags)...)
	r.define("regexp_match", "the groups of the first match", regexCall{do: captureGroups}.overloads(list, flags)...)
	r.define("regexp_count", "the number of matches from a position on", regexCall{do: countMatches}.overloads(i, start, flags)...)
	r.define("regexp_instr", "where the nth match, or a group of it, begins or ends", regexCall{do: locateMatch}.overloads(i, start, nth, end, flags, group)...)
	r.define("regexp_substr", "the nth match, or a group of it", regexCall{do: cutMatch}.overloads(s, start, nth, flags, group)...)
	r.define("regexp_split_to_array", "the parts between matches", regexCall{do: splitAtMatches}.overloads(list, flags)...)
	for _, o := range (regexCall{do: captureAll, mayBeGlobal: true}).overloads(list, flags) {
		r.define("regexp_matches", "the groups of the first match, or with the flag g of each", o.asSet(list))
	}
	for _, o := range (regexCall{do: splitAtMatches}).overloads(list, flags) {
		r.define("regexp_split_to_table", "the parts between matches", o.asSet(s))
	}
	replacing, nthOrAll := regexCall{do: replaceMatches, thirdText: true, mayBeGlobal: true}, regexParameter{"n", 0, math.MaxInt32}
	r.define("regexp_replace", "a text with the first, the nth or every match replaced", replacing.overloads(s, flags)...)
	r.define("regexp_replace", "", replacing.overloads(s, start, nthOrAll, flags)[1:]...)
	r.define("substring", "", regexCall{do: firstCapture}.overloads(s)...)
	r.define("substring", "", regexCall{do: firstCapture, thirdText: true, similar: true}.overloads(s)...)
}

// regexCall is a function whose first arguments are a text and a regular expression.
type regexCall struct {
	do          func(re *regex, args arguments, row int, out *vector.Vector) error
	thirdText   bool
	similar     bool // the expression is a SIMILAR pattern, and the third text its escape
	flags       string
	mayBeGlobal bool
	optional    []regexParameter // those that this overload has
}

// regexParameter is the flags, or an integer with its range.
type regexParameter struct {
	name        string
	least, most int64
}

// overloads returns a signature for each number of the optional parameters.
func (c regexCall) overloads(result types.Type, optional ...regexParameter) []overload {
	params := slices.Repeat([]types.Type{types.Text}, 2+int(vector.BoolLane(c.thirdText)))
	all := []overload{takes(params...).gives(result, perRowWith(c.newRowFunc))}
	for i, parameter := range optional {
		t := types.Int4
		if parameter.name == "flags" {
			t = types.Text
		}
		params, c.optional = append(slices.Clip(params), t), optional[:i+1]
		all = append(all, takes(params...).gives(result, perRowWith(c.newRowFunc)))
	}
	return all
}

// checkOptions returns the flags of a row.
func (c *regexCall) checkOptions(args arguments, row int) (flags string, err error) {
	flags, args = c.flags, args[len(args)-len(c.optional):]
	for i, parameter := range c.optional {
		if n := args.int(i, row); parameter.name == "flags" {
			flags = args.text(i, row)
		} else if n < parameter.least || n > parameter.most {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, parameter.name, n)
		}
	}
	if !c.mayBeGlobal && strings.Contains(flags, "g") {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `this function does not support the "global" option`)
	}
	return flags, nil
}

func (c regexCall) newRowFunc(*Env) rowFunc {
	var flags string
	compiled := lastUsed[*regex]{build: func(pattern string) (*regex, error) { return compileRegex(pattern, flags) }}
	return func(args arguments, row int, out *vector.Vector) error {
		pattern := args.text(1, row)
		rowFlags, err := c.checkOptions(args, row)
		if err == nil && c.similar {
			pattern, err = similarToRegexp(pattern, args.text(2, row))
			// What precedes the capture takes as little as it can.
			if strings.Contains(pattern, beforeCapture) {
				pattern = strings.Replace(pattern, "(?:", "(?U:", 1)
			}
		}
		if err != nil {
			return err
		}
		if rowFlags != flags {
			flags, compiled.valid = strings.Clone(rowFlags), false
		}
		re, err := compiled.get(pattern)
		if err != nil {
			return err
		}
		return c.do(re, args, row, out)
	}
}

func testMatch(wanted bool) func(*regex, arguments, int, *vector.Vector) error {
	return func(re *regex, args arguments, row int, out *vector.Vector) error {
		out.Data[row] = vector.BoolLane(re.MatchString(args.text(0, row)) == wanted)
		return nil
	}
}

// setGroup stores a group of a match, or NULL if there is none.
func setGroup(out *vector.Vector, row int, text string, match []int, group int64) {
	if 2*group >= int64(len(match)) || match[2*group] < 0 {
		out.SetNull(row)
		return
	}
	out.SetString(row, text[match[2*group]:match[2*group+1]])
}

func firstCapture(re *regex, args arguments, row int, out *vector.Vector) error {
	text := args.text(0, row)
	setGroup(out, row, text, re.findFrom(text, 0), int64(min(re.NumSubexp(), 1)))
	return nil
}

func captureGroups(re *regex, args arguments, row int, out *vector.Vector) error {
	text := args.text(0, row)
	match := re.findFrom(text, 0)
	if match == nil {
		out.SetNull(row)
		return nil
	}
	return setGroups(re, text, match, out, row)
}

// captureAll gives each match's array as its text, since an array cannot hold arrays.
func captureAll(re *regex, args arguments, row int, out *vector.Vector) error {
	text, first, groups := args.text(0, row), out.Elems.Len(), vector.New(out.Type)
	for match := range re.matches(text, 0) {
		groups.Resize(1)
		if err := setGroups(re, text, match, groups, 0); err != nil {
			return err
		}
		out.Elems.SetText(addRow(out.Elems), textio.Append(nil, groups, 0, nil))
		if err := finishArray(out, row, first); err != nil || !re.global {
			return err
		}
	}
	return nil
}

func setGroups(re *regex, text string, match []int, out *vector.Vector, row int) error {
	first := out.Elems.Len()
	for group := min(re.NumSubexp(), 1); group <= re.NumSubexp(); group++ {
		setGroup(out.Elems, addRow(out.Elems), text, match, int64(group))
		if err := checkRoom(out.Elems.Bytes, 0); err != nil {
			return err
		}
	}
	return finishArray(out, row, first)
}

func splitAtMatches(re *regex, args arguments, row int, out *vector.Vector) error {
	text, first, done := args.text(0, row), out.Elems.Len(), 0
	for match := range re.matches(text, 0) {
		// An empty match splits nothing at either end of the text, or right after another match.
		if match[0] < len(text) && match[1] > done {
			out.Elems.SetString(addRow(out.Elems), text[done:match[0]])
			done = match[1]
		}
	}
	out.Elems.SetString(addRow(out.Elems), text[done:])
	return finishArray(out, row, first)
}

// searchStart returns the byte of the character that an optional argument names, which is past the end if that is.
func searchStart(args arguments, arg, row int) int {
	if arg >= len(args) || !args[arg].Type.IsInteger() {
		return 0
	}
	text, skipped := args.text(0, row), args.int(arg, row)-1
	if skipped > characterCount(text) {
		return len(text) + 1
	}
	return textio.PrefixLength(text, skipped)
}

func countMatches(re *regex, args arguments, row int, out *vector.Vector) error {
	for range re.matches(args.text(0, row), searchStart(args, 2, row)) {
		out.Data[row]++
	}
	return nil
}

// nthMatch finds the match that the third and fourth arguments ask for, and the group that another does.
func nthMatch(re *regex, args arguments, row, groupArg int) (match []int, group int64) {
	n, group := args.intOr(3, row, 1), args.intOr(groupArg, row, 0)
	if group == 1 && re.NumSubexp() == 0 {
		group = 0
	}
	for match := range re.matches(args.text(0, row), searchStart(args, 2, row)) {
		if n--; n == 0 {
			return match, group
		}
	}
	return nil, group
}

func cutMatch(re *regex, args arguments, row int, out *vector.Vector) error {
	match, group := nthMatch(re, args, row, 5)
	setGroup(out, row, args.text(0, row), match, group)
	return nil
}

func locateMatch(re *regex, args arguments, row int, out *vector.Vector) error {
	match, group := nthMatch(re, args, row, 6)
	if bound := 2*group + args.intOr(4, row, 0); bound < int64(len(match)) && match[bound] >= 0 {
		out.Data[row] = characterCount(args.text(0, row)[:match[bound]]) + 1
	}
	return nil
}

func replaceMatches(re *regex, args arguments, row int, out *vector.Vector) (err error) {
	wanted := args.intOr(4, row, 1-vector.BoolLane(re.global)) // zero means all
	text, from, done, seen := args.text(0, row), len(out.Bytes), 0, int64(0)
	for match := range re.matches(text, searchStart(args, 3, row)) {
		if seen++; seen < wanted {
			continue
		}
		if out.Bytes, err = appendReplacement(append(out.Bytes, text[done:match[0]]...), args.text(2, row), text, match); err != nil {
			return err
		}
		if done = match[1]; seen == wanted {
			break
		}
	}
	out.Bytes = append(out.Bytes, text[done:]...)
	return out.FinishText(row, from)
}

// appendReplacement expands \1 to \9, \& and \\.
func appendReplacement(dst []byte, replacement, text string, match []int) ([]byte, error) {
	for {
		literal, rest, found := strings.Cut(replacement, `\`)
		dst = append(dst, literal...)
		if err := checkRoom(dst, 0); err != nil || !found {
			return dst, err
		}
		group := strings.Index("&123456789", rest[:min(len(rest), 1)])
		switch {
		case rest == "" || group < 0:
			dst, replacement = append(dst, '\\'), strings.TrimPrefix(rest, `\`)
		case 2*group < len(match) && match[2*group] >= 0:
			dst, replacement = append(dst, text[match[2*group]:match[2*group+1]]...), rest[1:]
		default:
			replacement = rest[1:]
		}
	}
}
