package function

import (
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// appender writes a row's result to the end of dst.
type appender = func(dst []byte, args arguments, row int) ([]byte, error)

// Shorthands for signatures that give text.
func (o overload) appends(f appender) overload { return o.gives(types.Text, perRow(textResult(f))) }

// builder is an appender whose result may be long, or long in the making.
type builder = func(dst []byte, args arguments, row int, env *Env) ([]byte, error)

func building(f builder) func(*Env) rowFunc {
	return func(env *Env) rowFunc {
		return textResult(func(dst []byte, args arguments, row int) ([]byte, error) { return f(dst, args, row, env) })
	}
}

func (o overload) builds(f builder) overload { return o.gives(types.Text, perRowWith(building(f))) }

func (o overload) cuts(f func(args arguments, row int) (string, error)) overload {
	return o.gives(types.Text, perRow(stringResult(f)))
}

func (r registry) defineText() {
	s, i := types.Text, types.Int4
	r.define("length char_length character_length", "the number of characters", measuring(utf8.RuneCountInString))
	r.define("octet_length", "the number of bytes", measuring(func(text string) int { return len(text) }))
	r.define("ascii", "the code point of the first character", measuring(firstCodePoint))
	r.define("chr", "the character with a code point", takes(i).appends(character))
	r.define("lower", "a text in lower case", takes(s).builds(lowerCase.build).safe())
	r.define("casefold", "a text in the case that comparing without case needs", takes(s).builds(lowerCase.build).safe())
	r.define("unistr", `a text with escapes such as \00e9, \u00e9 and \+01f600 replaced by their characters`,
		takes(s).appends(unescapeUnicode))
	r.define("upper", "a text in upper case", takes(s).builds(upperCase.build).safe())
	r.define("initcap", "a text with each word capitalised", takes(s).builds(capitalise).safe())
	r.define("substring", "the characters from a position on, or what a regular expression or a SIMILAR pattern captures")
	r.define("substring substr", "the characters from a position on", takes(s, i).cuts(substring).safe(), takes(s, i, i).cuts(substring))
	r.define("left", "the first n characters, or all but the last -n", takes(s, i).cuts(left).safe())
	r.define("right", "the last n characters, or all but the first -n", takes(s, i).cuts(right).safe())
	r.define("btrim", "a text without spaces, or the given characters, at its ends", trimming(true, true)...)
	r.define("ltrim", "the same as btrim, at the start alone", trimming(true, false)...)
	r.define("rtrim", "the same as btrim, at the end alone", trimming(false, true)...)
	r.define("lpad", "a text filled on the left, or cut, to a length",
		takes(s, i).builds(padding(true)), takes(s, i, s).builds(padding(true)))
	r.define("rpad", "a text filled on the right, or cut, to a length",
		takes(s, i).builds(padding(false)), takes(s, i, s).builds(padding(false)))
	r.define("repeat", "a text so many times", takes(s, i).builds(repeat))
	r.define("replace", "a text with every occurrence of a part replaced", takes(s, s, s).builds(replace))
	r.define("translate", "a text with each character of one list replaced by that of another",
		takes(s, s, s).gives(s, perRowWith(translating)).safe())
	r.define("reverse", "the characters in reverse order", takes(s).builds(reverse).safe())
	r.define("overlay", "a text with the characters at a position replaced",
		takes(s, s, i).appends(overlay), takes(s, s, i, i).appends(overlay))
	r.define("split_part", "the nth field between delimiters, counted from the end if n is negative", takes(s, s, i).cuts(splitPart))
	r.define("position strpos", "where a part first occurs, or 0", takes(s, s).gives(i, perRow(intResult(position))).safe())
	r.define("^@ starts_with", "whether a text has a prefix", takes(s, s).gives(types.Bool, perRow(intResult(
		func(args arguments, row int) (int64, error) {
			return vector.BoolLane(strings.HasPrefix(args.text(0, row), args.text(1, row))), nil
		}))).safe())
	r.define("md5", "the MD5 hash, in hexadecimal", takes(s).builds(hashMD5).safe())
}

func hashMD5(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	sum, err := appendHash(make([]byte, 0, md5.Size), md5.New(), args[0].Text(row), env)
	return hex.AppendEncode(dst, sum), err
}

func measuring(measure func(text string) int) overload {
	return takes(types.Text).gives(types.Int4, perRow(func(args arguments, row int, out *vector.Vector) error {
		out.Data[row] = int64(measure(args.text(0, row)))
		return nil
	})).safe()
}

func firstCodePoint(text string) int {
	for _, c := range text {
		return int(c)
	}
	return 0
}

func character(dst []byte, args arguments, row int) ([]byte, error) {
	switch code := args.int(0, row); {
	case code < 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case !utf8.ValidRune(rune(code)):
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	default:
		return utf8.AppendRune(dst, rune(code)), nil
	}
}

// caseMapping changes the case of characters.
type caseMapping struct {
	change func(rune) rune
	ascii  [utf8.RuneSelf]byte
}

var lowerCase, upperCase = newCaseMapping(unicode.ToLower), newCaseMapping(unicode.ToUpper)

func newCaseMapping(change func(rune) rune) *caseMapping {
	m := &caseMapping{change: change}
	for c := range m.ascii {
		m.ascii[c] = byte(change(rune(c)))
	}
	return m
}

func (m *caseMapping) append(dst []byte, text string) []byte {
	// ASCII keeps its length, so as far as it goes it is written in place.
	dst = slices.Grow(dst, len(text))
	room, done := dst[len(dst):][:len(text)], 0
	for ; done < len(text) && text[done] < utf8.RuneSelf; done++ {
		room[done] = m.ascii[text[done]]
	}
	dst = dst[:len(dst)+done]
	for _, c := range text[done:] {
		if c < utf8.RuneSelf {
			dst = append(dst, m.ascii[c])
		} else {
			dst = utf8.AppendRune(dst, m.change(c))
		}
	}
	return dst
}

func (m *caseMapping) build(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	text := args.text(0, row)
	dst, err := env.makeRoom(dst, int64(len(text)))
	if err != nil {
		return dst, err
	}
	err = env.inPieces(text, func(piece string) { dst = m.append(dst, piece) })
	return dst, err
}

func capitalise(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	inWord := false
	err := env.inPieces(args.text(0, row), func(piece string) {
		for _, c := range piece {
			if inWord {
				dst = utf8.AppendRune(dst, unicode.ToLower(c))
			} else {
				dst = utf8.AppendRune(dst, unicode.ToUpper(c))
			}
			inWord = unicode.IsLetter(c) || unicode.IsDigit(c)
		}
	})
	return dst, err
}

// splitAt cuts a text after so many characters.
func splitAt(text string, characters int64) (before, after string) {
	n := textio.PrefixLength(text, characters)
	return text[:n], text[n:]
}

func characterCount(text string) int64 { return int64(utf8.RuneCountInString(text)) }

var errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

func substring(args arguments, row int) (string, error) {
	start := args.int(1, row)
	_, text := splitAt(args.text(0, row), start-1)
	if len(args) == 2 {
		return text, nil
	}
	length := args.int(2, row)
	text, _ = splitAt(text, length+min(start-1, 0))
	return text, errorIf(length < 0, errNegativeLength)
}

func left(args arguments, row int) (string, error) {
	text, n := args.text(0, row), args.int(1, row)
	if n < 0 {
		n += characterCount(text)
	}
	text, _ = splitAt(text, n)
	return text, nil
}

func right(args arguments, row int) (string, error) {
	text, skipped := args.text(0, row), -args.int(1, row)
	if skipped <= 0 {
		skipped += characterCount(text)
	}
	_, text = splitAt(text, skipped)
	return text, nil
}

func padding(onLeft bool) builder {
	return func(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
		length, fill := args.int(1, row), args.textOr(2, row, " ")
		text, _ := splitAt(args.text(0, row), length)
		missing := length - characterCount(text)
		if missing <= 0 || fill == "" {
			return append(dst, text...), nil
		}
		if !onLeft {
			dst = append(dst, text...)
		}
		dst, err := appendRepeated(dst, fill, missing/characterCount(fill), env)
		rest, _ := splitAt(fill, missing%characterCount(fill))
		dst = append(dst, rest...)
		if onLeft {
			dst = append(dst, text...)
		}
		return dst, err
	}
}

func appendRepeated(dst []byte, text string, times int64, env *Env) ([]byte, error) {
	size := int64(len(text)) * times
	dst, err := env.makeRoom(dst, size)
	if err != nil || size <= 0 {
		return dst, err
	}
	start := len(dst)
	dst = append(dst, text...)
	// The stretch that is copied doubles until it is long, and stays a whole number of texts.
	for end, stretch := start+int(size), len(text); len(dst) < end && err == nil; {
		dst = append(dst, dst[start:start+min(stretch, end-len(dst))]...)
		if stretch < workPerLook {
			stretch *= 2
		} else {
			err = env.Err()
		}
	}
	return dst, err
}

func repeat(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	return appendRepeated(dst, args.text(0, row), args.int(1, row), env)
}

func replace(dst []byte, args arguments, row int, env *Env) (_ []byte, err error) {
	text, old, replacement := args.text(0, row), args.text(1, row), args.text(2, row)
	w := watch{env: env}
	for old != "" {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		dst, err = env.appendText(append(dst, before...), replacement)
		if err != nil {
			return dst, err
		}
		if err := w.spend(len(text) - len(after)); err != nil {
			return dst, err
		}
		text = after
	}
	return append(dst, text...), nil
}

func reverse(dst []byte, args arguments, row int, env *Env) ([]byte, error) {
	text := args.text(0, row)
	dst, err := env.makeRoom(dst, int64(len(text)))
	if err != nil {
		return dst, err
	}
	dst = dst[:len(dst)+len(text)]
	end := len(dst)
	return dst, env.inPieces(text, func(piece string) {
		for piece != "" {
			_, size := utf8.DecodeRuneInString(piece)
			copy(dst[end-size:], piece[:size])
			end, piece = end-size, piece[size:]
		}
	})
}

func overlay(dst []byte, args arguments, row int) ([]byte, error) {
	text, replacement, start := args.text(0, row), args.text(1, row), args.int(2, row)
	if start <= 0 {
		return nil, errNegativeLength
	}
	before, _ := splitAt(text, start-1)
	_, after := splitAt(text, start-1+args.intOr(3, row, characterCount(replacement)))
	return append(append(append(dst, before...), replacement...), after...), nil
}

func splitPart(args arguments, row int) (string, error) {
	text, delimiter, n := args.text(0, row), args.text(1, row), args.int(2, row)
	switch {
	case n == 0:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
	case delimiter == "" && (n == 1 || n == -1):
		return text, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(text, delimiter)) + 2
	}
	for field := range strings.SplitSeq(text, delimiter) {
		n--
		if n == 0 {
			return field, nil
		}
	}
	return "", nil
}

func position(args arguments, row int) (int64, error) {
	before, _, found := strings.Cut(args.text(0, row), args.text(1, row))
	if !found {
		return 0, nil
	}
	return characterCount(before) + 1, nil
}
