package function

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/regex"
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
	r.define("regexp_instr", "where the nth match, or a group of it, begins or ends",
		regexCall{do: locateMatch}.overloads(i, start, nth, end, flags, group)...)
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
	do          func(re *matcher, args arguments, row int, out *vector.Vector) error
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

// matcher is a compiled expression at work in one kernel.
type matcher struct {
	*regex.Regexp
	env            *Env
	pattern, flags string
	global         bool
}

// matcherCache keeps the expressions last used, the latest first, so that a join with a table of rules compiles each once.
type matcherCache []*matcher

func (c *matcherCache) get(pattern, flags string, env *Env) (*matcher, error) {
	const capacity = 32
	for i, m := range *c {
		if m.pattern == pattern && m.flags == flags {
			copy((*c)[1:], (*c)[:i])
			(*c)[0] = m
			return m, nil
		}
	}
	var options regex.Options
	if err := options.Set(strings.ReplaceAll(flags, "g", "")); err != nil {
		return nil, err
	}
	compiled, err := regex.Compile(pattern, options, env.Err)
	if err != nil {
		return nil, err
	}
	m := &matcher{compiled, env, strings.Clone(pattern), strings.Clone(flags), strings.Contains(flags, "g")}
	*c = slices.Insert((*c)[:min(len(*c), capacity-1)], 0, m)
	return m, nil
}

func (c regexCall) newRowFunc(env *Env) rowFunc {
	var cache matcherCache
	return func(args arguments, row int, out *vector.Vector) error {
		pattern := args.text(1, row)
		flags, err := c.checkOptions(args, row)
		if err == nil && c.similar {
			pattern, err = similarToRegexp(pattern, args.text(2, row))
		}
		if err != nil {
			return err
		}
		re, err := cache.get(pattern, flags, env)
		if err != nil {
			return err
		}
		err = c.do(re, args, row, out)
		return cmp.Or(re.Err(), err)
	}
}

func testMatch(wanted bool) func(*matcher, arguments, int, *vector.Vector) error {
	return func(re *matcher, args arguments, row int, out *vector.Vector) error {
		out.Data[row] = vector.BoolLane(re.Matches(args.text(0, row)) == wanted)
		return nil
	}
}

// nth returns the bounds of a group of the nth match from a byte on, or -1. Group 0 is the whole match.
func (re *matcher) nth(text string, from int, n, group int64) (start, end int) {
	for start, end := range re.All(text, from) {
		n--
		switch {
		case n > 0:
			continue
		case group == 0:
			return start, end
		case group <= int64(re.Groups()):
			bounds := re.Captures(start, end)
			return bounds[2*group], bounds[2*group+1]
		}
		break
	}
	return -1, -1
}

// setPart stores a part of a text, or NULL if its start is -1.
func setPart(out *vector.Vector, row int, text string, start, end int) {
	if start < 0 {
		out.SetNull(row)
		return
	}
	out.SetString(row, text[start:end])
}

func firstCapture(re *matcher, args arguments, row int, out *vector.Vector) error {
	text := args.text(0, row)
	start, end := re.nth(text, 0, 1, int64(min(re.Groups(), 1)))
	setPart(out, row, text, start, end)
	return nil
}

func captureGroups(re *matcher, args arguments, row int, out *vector.Vector) error {
	text := args.text(0, row)
	start, end := re.nth(text, 0, 1, 0)
	if start < 0 {
		out.SetNull(row)
		return nil
	}
	return setGroups(re, text, re.Captures(start, end), out, row)
}

// captureAll gives each match's array as its text, since an array cannot hold arrays.
func captureAll(re *matcher, args arguments, row int, out *vector.Vector) error {
	text, first, groups := args.text(0, row), out.Elems.Len(), vector.New(out.Type)
	var printed []byte
	for start, end := range re.All(text, 0) {
		groups.Resize(1)
		if err := setGroups(re, text, re.Captures(start, end), groups, 0); err != nil {
			return err
		}
		printed = textio.Append(printed[:0], groups, 0, nil)
		if err := re.env.addElement(out.Elems, string(printed)); err != nil {
			return err
		}
		if !re.global {
			break
		}
	}
	return finishArray(out, row, first)
}

func setGroups(re *matcher, text string, bounds []int, out *vector.Vector, row int) error {
	first := out.Elems.Len()
	for group := min(re.Groups(), 1); group <= re.Groups(); group++ {
		start, end := bounds[2*group], bounds[2*group+1]
		if err := re.env.makeElementRoom(out.Elems, 1, end-start); err != nil {
			return err
		}
		setPart(out.Elems, addRow(out.Elems), text, start, end)
	}
	return finishArray(out, row, first)
}

func splitAtMatches(re *matcher, args arguments, row int, out *vector.Vector) error {
	text, first, done := args.text(0, row), out.Elems.Len(), 0
	for start, end := range re.All(text, 0) {
		// An empty match splits nothing at either end of the text, or right after another match.
		if start == len(text) || end <= done {
			continue
		}
		if err := re.env.addElement(out.Elems, text[done:start]); err != nil {
			return err
		}
		done = end
	}
	if err := re.env.addElement(out.Elems, text[done:]); err != nil {
		return err
	}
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

func countMatches(re *matcher, args arguments, row int, out *vector.Vector) error {
	for range re.All(args.text(0, row), searchStart(args, 2, row)) {
		out.Data[row]++
	}
	return nil
}

// nthMatch finds the match that the third and fourth arguments ask for, or the group of it that another does.
func nthMatch(re *matcher, args arguments, row, groupArg int) (start, end int) {
	group := args.intOr(groupArg, row, 0)
	if group == 1 && re.Groups() == 0 {
		group = 0
	}
	return re.nth(args.text(0, row), searchStart(args, 2, row), args.intOr(3, row, 1), group)
}

func cutMatch(re *matcher, args arguments, row int, out *vector.Vector) error {
	start, end := nthMatch(re, args, row, 5)
	setPart(out, row, args.text(0, row), start, end)
	return nil
}

func locateMatch(re *matcher, args arguments, row int, out *vector.Vector) error {
	place, end := nthMatch(re, args, row, 6)
	if args.intOr(4, row, 0) == 1 {
		place = end
	}
	if place >= 0 {
		out.Data[row] = characterCount(args.text(0, row)[:place]) + 1
	}
	return nil
}

func replaceMatches(re *matcher, args arguments, row int, out *vector.Vector) (err error) {
	wanted := args.intOr(4, row, 1-vector.BoolLane(re.global)) // zero means all
	text, replacement := args.text(0, row), args.text(2, row)
	from, done, seen := len(out.Bytes), 0, int64(0)
	hasEscapes, w := strings.Contains(replacement, `\`), watch{env: re.env}
	for start, end := range re.All(text, searchStart(args, 3, row)) {
		seen++
		if seen < wanted {
			continue
		}
		out.Bytes, done = append(out.Bytes, text[done:start]...), end
		if hasEscapes {
			out.Bytes, err = appendReplacement(out.Bytes, replacement, text, re.Captures(start, end), re.env)
		} else {
			out.Bytes, err = re.env.appendText(out.Bytes, replacement)
		}
		err = cmp.Or(err, w.spend(len(replacement)))
		if err != nil {
			return err
		}
		if seen == wanted {
			break
		}
	}
	out.Bytes = append(out.Bytes, text[done:]...)
	return out.FinishText(row, from)
}

// appendReplacement expands \1 to \9, \& and \\.
func appendReplacement(dst []byte, replacement, text string, bounds []int, env *Env) (_ []byte, err error) {
	for err == nil {
		literal, rest, found := strings.Cut(replacement, `\`)
		dst, err = env.appendText(dst, literal)
		if err != nil || !found {
			break
		}
		group := strings.Index("&123456789", rest[:min(len(rest), 1)])
		if rest == "" || group < 0 {
			dst, replacement = append(dst, '\\'), strings.TrimPrefix(rest, `\`)
			continue
		}
		if 2*group < len(bounds) && bounds[2*group] >= 0 {
			dst, err = env.appendText(dst, text[bounds[2*group]:bounds[2*group+1]])
		}
		replacement = rest[1:]
	}
	return dst, err
}
