package function

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/textio"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

func (r registry) definePatterns() {
	s, i, b, list := types.Text, types.Int4, types.Bool, types.Text.ArrayOf()
	r.define("~~", "LIKE", like(false, false))
	r.define("!~~", "NOT LIKE", like(false, true))
	r.define("~~*", "ILIKE", like(true, false))
	r.define("!~~*", "NOT ILIKE", like(true, true))
	r.define("like_escape", "a LIKE pattern with an escape character, rewritten for the backslash", takes(s, s).appends(likeEscape))
	similar := func(args arguments, row int) (string, error) {
		return similarToRegexp(args.text(0, row), args.textOr(1, row, `\`))
	}
	r.define("similar_to_escape", "a SIMILAR TO pattern as a regular expression", takes(s).cuts(similar), takes(s, s).cuts(similar))

	r.define("~", "", regexCall{do: testMatch(true)}.overloads(b, 2, s, s)...)
	r.define("!~", "no match of a regular expression", regexCall{do: testMatch(false)}.overloads(b, 2, s, s)...)
	r.define("~*", "a match in any case", regexCall{do: testMatch(true), flags: "i"}.overloads(b, 2, s, s)...)
	r.define("!~*", "no match in any case", regexCall{do: testMatch(false), flags: "i"}.overloads(b, 2, s, s)...)
	r.define("regexp_like", "whether a regular expression matches", regexCall{do: testMatch(true), flagsArg: 2}.overloads(b, 2, s, s, s)...)
	r.define("regexp_match", "the groups of the first match", regexCall{do: captureGroups, flagsArg: 2}.overloads(list, 2, s, s, s)...)
	r.define("regexp_count", "the number of matches", regexCall{do: countMatches, flagsArg: 3}.overloads(i, 2, s, s, i, s)...)
	r.define("regexp_instr", "where the nth match begins or ends", regexCall{do: locateMatch, flagsArg: 5}.overloads(i, 2, s, s, i, i, i, s, i)...)
	r.define("regexp_substr", "the nth match, or one of its groups", regexCall{do: cutMatch, flagsArg: 4}.overloads(s, 2, s, s, i, i, s, i)...)
	r.define("regexp_split_to_array", "the parts between matches", regexCall{do: splitAtMatches, flagsArg: 2}.overloads(list, 2, s, s, s)...)
	r.define("regexp_replace", "a text with the first, the nth or every match replaced",
		regexCall{do: replaceMatches, flagsArg: 3, mayBeGlobal: true}.overloads(s, 3, s, s, s, s)...)
	r.define("regexp_replace", "", regexCall{do: replaceMatches, flagsArg: 5, mayBeGlobal: true}.overloads(s, 4, s, s, s, i, i, s)...)
	r.define("substring", "", regexCall{do: firstCapture}.overloads(s, 2, s, s)...)
	r.define("substring", "", regexCall{do: firstCapture, similar: true}.overloads(s, 3, s, s, s)...)
}

// regexCall is a function whose first arguments are a text and a regular expression.
type regexCall struct {
	do          func(re *regex, args arguments, row int, out *vector.Vector) error
	flags       string
	flagsArg    int // where the flags are if they are given, or zero
	mayBeGlobal bool
	similar     bool // the expression is a SIMILAR pattern, and its escape follows
}

// overloads returns a signature for each number of parameters from those required.
func (c regexCall) overloads(result types.Type, required int, params ...types.Type) (all []overload) {
	for n := required; n <= len(params); n++ {
		all = append(all, takes(params[:n]...).gives(result, perRowWith(c.newRowFunc)))
	}
	return all
}

func (c regexCall) newRowFunc(*Env) rowFunc {
	var flags string
	compiled := lastUsed[*regex]{build: func(pattern string) (*regex, error) { return compileRegex(pattern, flags) }}
	return func(args arguments, row int, out *vector.Vector) (err error) {
		pattern, rowFlags := args.text(1, row), c.flags
		if c.flagsArg > 0 {
			rowFlags = args.textOr(c.flagsArg, row, "")
		}
		if rowFlags != flags {
			flags, compiled.valid = strings.Clone(rowFlags), false
		}
		if c.similar {
			if pattern, err = similarToRegexp(pattern, args.text(2, row)); err != nil {
				return err
			}
		}
		if !c.mayBeGlobal && strings.Contains(flags, "g") {
			return sqlerr.New(sqlerr.InvalidParameterValue, `this function does not support the "global" option`)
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

// regexParameters reads the optional integer arguments of a call, and keeps the first error.
type regexParameters struct {
	args arguments
	row  int
	err  error
}

// get returns an argument, or its least value if it is absent.
func (p *regexParameters) get(arg int, name string, least int64) int64 {
	if arg >= len(p.args) || !p.args[arg].Type.IsInteger() {
		return least
	}
	n := p.args.int(arg, p.row)
	if n < least && p.err == nil {
		p.err = invalidRegexParameter(name, n)
	}
	return max(n, least)
}

func invalidRegexParameter(name string, n int64) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, n)
}

// start returns the byte where the search begins, which is past the end if the character is.
func (p *regexParameters) start(arg int) int {
	text, skipped := p.args.text(0, p.row), p.get(arg, "start", 1)-1
	if skipped > 0 && skipped > characterCount(text) {
		return len(text) + 1
	}
	return textio.PrefixLength(text, skipped)
}

func countMatches(re *regex, args arguments, row int, out *vector.Vector) error {
	p := regexParameters{args: args, row: row}
	for range re.matches(args.text(0, row), p.start(2)) {
		out.Data[row]++
	}
	return p.err
}

// nthMatch finds the match that the third and fourth arguments ask for, and the group that another does.
func (p *regexParameters) nthMatch(re *regex, groupArg int) (match []int, group int64) {
	start, n, group := p.start(2), p.get(3, "n", 1), p.get(groupArg, "subexpr", 0)
	if group == 1 && re.NumSubexp() == 0 {
		group = 0
	}
	for match := range re.matches(p.args.text(0, p.row), start) {
		if n--; n == 0 {
			return match, group
		}
	}
	return nil, group
}

func cutMatch(re *regex, args arguments, row int, out *vector.Vector) error {
	p := regexParameters{args: args, row: row}
	match, group := p.nthMatch(re, 5)
	setGroup(out, row, args.text(0, row), match, group)
	return p.err
}

func locateMatch(re *regex, args arguments, row int, out *vector.Vector) error {
	p := regexParameters{args: args, row: row}
	match, group := p.nthMatch(re, 6)
	end := p.get(4, "endoption", 0)
	if end > 1 {
		return invalidRegexParameter("endoption", end)
	}
	if bound := 2*group + end; bound < int64(len(match)) && match[bound] >= 0 {
		out.Data[row] = characterCount(args.text(0, row)[:match[bound]]) + 1
	}
	return p.err
}

func replaceMatches(re *regex, args arguments, row int, out *vector.Vector) error {
	p := regexParameters{args: args, row: row}
	start, wanted := p.start(3), p.get(4, "n", 0) // zero means all
	if len(args) <= 4 && !re.global {
		wanted = 1
	}
	text, from, done, seen := args.text(0, row), len(out.Bytes), 0, int64(0)
	for match := range re.matches(text, start) {
		if seen++; seen < wanted {
			continue
		}
		var err error
		if out.Bytes, err = appendReplacement(append(out.Bytes, text[done:match[0]]...), args.text(2, row), text, match); err != nil {
			return err
		}
		if done = match[1]; seen == wanted {
			break
		}
	}
	if p.err != nil {
		return p.err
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
