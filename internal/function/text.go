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

func (o overload) cuts(f func(args arguments, row int) (string, error)) overload {
	return o.gives(types.Text, perRow(stringResult(f)))
}

func (r registry) defineText() {
	s, i := types.Text, types.Int4
	r.define("length char_length character_length", "the number of characters", measuring(utf8.RuneCountInString))
	r.define("octet_length", "the number of bytes", measuring(func(text string) int { return len(text) }))
	r.define("ascii", "the code point of the first character", measuring(firstCodePoint))
	r.define("chr", "the character with a code point", takes(i).appends(character))
	r.define("lower", "a text in lower case", takes(s).appends(changingCase(unicode.ToLower)).safe())
	r.define("upper", "a text in upper case", takes(s).appends(changingCase(unicode.ToUpper)).safe())
	r.define("initcap", "a text with each word capitalised", takes(s).appends(capitalise).safe())
	r.define("substring", "the characters from a position on, or what a regular expression or a SIMILAR pattern captures")
	r.define("substring substr", "the characters from a position on", takes(s, i).cuts(substring).safe(), takes(s, i, i).cuts(substring))
	r.define("left", "the first n characters, or all but the last -n", takes(s, i).cuts(left).safe())
	r.define("right", "the last n characters, or all but the first -n", takes(s, i).cuts(right).safe())
	r.define("btrim", "a text without spaces, or the given characters, at its ends", trimming(strings.Trim)...)
	r.define("ltrim", "the same as btrim, at the start alone", trimming(strings.TrimLeft)...)
	r.define("rtrim", "the same as btrim, at the end alone", trimming(strings.TrimRight)...)
	r.define("lpad", "a text filled on the left, or cut, to a length", takes(s, i).appends(padding(true)), takes(s, i, s).appends(padding(true)))
	r.define("rpad", "a text filled on the right, or cut, to a length", takes(s, i).appends(padding(false)), takes(s, i, s).appends(padding(false)))
	r.define("repeat", "a text so many times", takes(s, i).appends(repeat))
	r.define("replace", "a text with every occurrence of a part replaced", takes(s, s, s).appends(replace))
	r.define("translate", "a text with each character of one list replaced by that of another", takes(s, s, s).appends(translate).safe())
	r.define("reverse", "the characters in reverse order", takes(s).appends(reverse).safe())
	r.define("overlay", "a text with the characters at a position replaced", takes(s, s, i).appends(overlay), takes(s, s, i, i).appends(overlay))
	r.define("split_part", "the nth field between delimiters, counted from the end if n is negative", takes(s, s, i).cuts(splitPart))
	r.define("position strpos", "where a part first occurs, or 0", takes(s, s).gives(i, perRow(intResult(position))).safe())
	r.define("^@ starts_with", "whether a text has a prefix", takes(s, s).gives(types.Bool, perRow(intResult(
		func(args arguments, row int) (int64, error) {
			return vector.BoolLane(strings.HasPrefix(args.text(0, row), args.text(1, row))), nil
		}))).safe())
	r.define("md5", "the MD5 hash, in hexadecimal", takes(s).appends(func(dst []byte, args arguments, row int) ([]byte, error) {
		sum := md5.Sum(args[0].Text(row))
		return hex.AppendEncode(dst, sum[:]), nil
	}).safe())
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

func changingCase(change func(rune) rune) appender {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	return func(dst []byte, args arguments, row int) ([]byte, error) {
		for _, c := range args.text(0, row) {
			if c < utf8.RuneSelf {
				dst = append(dst, ascii[c])
			} else {
				dst = utf8.AppendRune(dst, change(c))
			}
		}
		return dst, nil
	}
}

func capitalise(dst []byte, args arguments, row int) ([]byte, error) {
	inWord := false
	for _, c := range args.text(0, row) {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(c))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToUpper(c))
		}
		inWord = unicode.IsLetter(c) || unicode.IsDigit(c)
	}
	return dst, nil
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

func trimming(trim func(text, characters string) string) []overload {
	f := func(args arguments, row int) (string, error) {
		return trim(args.text(0, row), args.textOr(1, row, " ")), nil
	}
	return []overload{takes(types.Text).cuts(f).safe(), takes(types.Text, types.Text).cuts(f).safe()}
}

func padding(onLeft bool) appender {
	return func(dst []byte, args arguments, row int) ([]byte, error) {
		length, fill := args.int(1, row), args.textOr(2, row, " ")
		text, _ := splitAt(args.text(0, row), length)
		missing := length - characterCount(text)
		if missing <= 0 || fill == "" {
			return append(dst, text...), nil
		}
		if !onLeft {
			dst = append(dst, text...)
		}
		dst, err := appendRepeated(dst, fill, missing/characterCount(fill))
		rest, _ := splitAt(fill, missing%characterCount(fill))
		if dst = append(dst, rest...); onLeft {
			dst = append(dst, text...)
		}
		return dst, err
	}
}

func appendRepeated(dst []byte, text string, times int64) ([]byte, error) {
	size := int64(len(text)) * times
	if err := checkRoom(dst, size); err != nil || size <= 0 {
		return dst, err
	}
	start := len(dst)
	dst = append(slices.Grow(dst, int(size)), text...)
	for end := start + int(size); len(dst) < end; {
		dst = append(dst, dst[start:start+min(len(dst)-start, end-len(dst))]...)
	}
	return dst, nil
}

func repeat(dst []byte, args arguments, row int) ([]byte, error) {
	return appendRepeated(dst, args.text(0, row), args.int(1, row))
}

func replace(dst []byte, args arguments, row int) ([]byte, error) {
	text, old, replacement := args.text(0, row), args.text(1, row), args.text(2, row)
	for old != "" {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		if err := checkRoom(dst, int64(len(replacement))); err != nil {
			return nil, err
		}
		dst, text = append(append(dst, before...), replacement...), after
	}
	return append(dst, text...), nil
}

func translate(dst []byte, args arguments, row int) ([]byte, error) {
	from, to := args.text(1, row), args.text(2, row)
	for _, c := range args.text(0, row) {
		at := strings.IndexRune(from, c)
		if at < 0 {
			dst = utf8.AppendRune(dst, c)
			continue
		}
		_, rest := splitAt(to, characterCount(from[:at]))
		replacement, _ := splitAt(rest, 1)
		dst = append(dst, replacement...)
	}
	return dst, nil
}

func reverse(dst []byte, args arguments, row int) ([]byte, error) {
	for text := args.text(0, row); text != ""; {
		_, size := utf8.DecodeLastRuneInString(text)
		dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
	}
	return dst, nil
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
		if n--; n == 0 {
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
