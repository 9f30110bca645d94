package function

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"

	"github.com/minidb/minidb/internal/value/types"
)

// This file has the functions that take a list of characters, or their codes.

func trimming(left, right bool) []overload {
	kernel := perRowWith(func(env *Env) rowFunc {
		lists := lastUsed[*characterMap]{build: func(list string) (*characterMap, error) { return newCharacterMap(list, "", env) }}
		return stringResult(func(args arguments, row int) (string, error) {
			list, err := lists.get(args.textOr(1, row, " "))
			if err != nil {
				return "", err
			}
			text := args.text(0, row)
			if left {
				text = strings.TrimLeftFunc(text, list.drops)
			}
			if right {
				text = strings.TrimRightFunc(text, list.drops)
			}
			return text, nil
		})
	})
	s := types.Text
	return []overload{takes(s).gives(s, kernel).safe(), takes(s, s).gives(s, kernel).safe()}
}

// characterMap turns each character of one list into that at the same place of another, or drops it if there is none.
// A look-up takes the same time however long the lists are.
type characterMap struct {
	ascii  [utf8.RuneSelf]rune // zero, which no text holds, for a character that is not listed
	others map[rune]rune
}

const dropped = -1

func newCharacterMap(from, to string, env *Env) (*characterMap, error) {
	m := &characterMap{others: map[rune]rune{}}
	return m, env.inPieces(from, func(piece string) {
		for _, c := range piece {
			replacement, size := utf8.DecodeRuneInString(to)
			to = to[size:]
			if size == 0 {
				replacement = dropped
			}
			switch {
			case m.listed(c) != 0:
			case c < utf8.RuneSelf:
				m.ascii[c] = replacement
			default:
				m.others[c] = replacement
			}
		}
	})
}

func (m *characterMap) listed(c rune) rune {
	if c < utf8.RuneSelf {
		return m.ascii[c]
	}
	return m.others[c]
}

func (m *characterMap) drops(c rune) bool { return m.listed(c) == dropped }

func (m *characterMap) append(dst []byte, text string) []byte {
	for _, c := range text {
		if replacement := m.listed(c); replacement != dropped {
			dst = utf8.AppendRune(dst, cmp.Or(replacement, c))
		}
	}
	return dst
}

func translating(env *Env) rowFunc {
	var to string
	maps := lastUsed[*characterMap]{build: func(from string) (*characterMap, error) { return newCharacterMap(from, to, env) }}
	return textResult(func(dst []byte, args arguments, row int) ([]byte, error) {
		if args.text(2, row) != to {
			to, maps.valid = strings.Clone(args.text(2, row)), false
		}
		m, err := maps.get(args.text(1, row))
		if err != nil {
			return dst, err
		}
		err = env.inPieces(args.text(0, row), func(piece string) { dst = m.append(dst, piece) })
		return dst, err
	})
}

var unicodeEscape = regexp.MustCompile(`^(?:u?([[:xdigit:]]{4})|\+([[:xdigit:]]{6})|U([[:xdigit:]]{8}))`)

// unescapeUnicode joins the halves of a surrogate pair, as logs written by Java and JavaScript have them.
func unescapeUnicode(dst []byte, args arguments, row int) ([]byte, error) {
	for text := args.text(0, row); ; {
		literal, rest, found := strings.Cut(text, `\`)
		dst = append(dst, literal...)
		if !found {
			return dst, nil
		}
		if strings.HasPrefix(rest, `\`) {
			dst, text = append(dst, '\\'), rest[1:]
			continue
		}
		c, rest := cutUnicodeEscape(rest)
		if utf16.IsSurrogate(c) && strings.HasPrefix(rest, `\`) {
			var second rune
			second, rest = cutUnicodeEscape(rest[1:])
			if pair := utf16.DecodeRune(c, second); pair != utf8.RuneError {
				c = pair
			}
		}
		if c == 0 || !utf8.ValidRune(c) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
		}
		dst, text = utf8.AppendRune(dst, c), rest
	}
}

// cutUnicodeEscape reads what follows a backslash, and returns zero if that is no escape.
func cutUnicodeEscape(text string) (c rune, rest string) {
	parts := unicodeEscape.FindStringSubmatch(text)
	if parts == nil {
		return 0, text
	}
	code, _ := strconv.ParseInt(parts[1]+parts[2]+parts[3], 16, 32) // too great a code becomes the greatest, which is no character
	return rune(code), text[len(parts[0]):]
}
