package jsontext

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// The digits that PostgreSQL's numeric has before and after the point.
	mostWholeDigits, mostDecimals = 131072, 16383
	// mostGrowth bounds the zeros that the exponents of one document stand for, since 1e100000 is written out.
	mostGrowth = 1 << 22

	separator = ", "
)

// ParseNormal is AppendNormal for a text that has not been checked.
func ParseNormal(dst []byte, text string) ([]byte, error) {
	if len(text) > MaxNormalBytes {
		return dst, errTooLong
	}
	if err := Check(text); err != nil {
		return dst, err
	}
	return AppendNormal(dst, text)
}

// AppendNormal appends valid JSON as PostgreSQL prints jsonb: each object's keys sorted and distinct, one space after
// each comma and colon, no needless escape and no exponent. So {"b":1e2,"a":"\u0041"} becomes {"a": "A", "b": 100}.
// That text is what a jsonb value holds.
func AppendNormal(dst []byte, text string) ([]byte, error) {
	if len(text) > MaxNormalBytes {
		return dst, errTooLong
	}
	n := normalizer{text: Trim(text)}
	start := len(dst)
	dst, err := n.value(dst, 0)
	if err == nil && len(dst)-start > MaxNormalBytes {
		err = errTooLong
	}
	return dst, err
}

type normalizer struct {
	text   string
	pos    int
	growth int64
}

// value appends the value at pos, and moves past it.
func (n *normalizer) value(dst []byte, depth int) ([]byte, error) {
	from := n.pos
	switch first := n.text[from]; {
	case (first == '[' || first == '{') && depth == MaxNormalDepth:
		return dst, errTooDeep(MaxNormalDepth)
	case first == '[':
		return n.array(dst, depth+1)
	case first == '{':
		return n.object(dst, depth+1)
	case first == '"':
		dst, _, err := n.string(dst)
		return dst, err
	}
	n.pos = EndOfWord(n.text, from)
	word := n.text[from:n.pos]
	if KindOf(word) != Number || !strings.HasPrefix(word, "-0") && !strings.ContainsAny(word, "eE") && len(word) <= mostDecimals {
		return append(dst, word...), nil
	}
	return n.number(dst, splitNumber(word))
}

// next moves to the next value or key of a container, or past its end, and reports which.
func (n *normalizer) next() bool {
	n.pos = nextToken(n.text, n.pos)
	if isClosing(n.text[n.pos]) {
		n.pos++
		return false
	}
	return true
}

// closed ends a container in which a separator follows each item.
func closed(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ' ' {
		dst = dst[:len(dst)-len(separator)]
	}
	return append(dst, bracket)
}

func (n *normalizer) array(dst []byte, depth int) (_ []byte, err error) {
	dst = append(dst, '[')
	for n.pos++; n.next(); {
		dst, err = n.value(dst, depth)
		if err != nil {
			return dst, err
		}
		dst = append(dst, separator...)
	}
	return closed(dst, ']'), nil
}

func (n *normalizer) object(dst []byte, depth int) (_ []byte, err error) {
	dst = append(dst, '{')
	members := make([]written, 0, 8)
	for n.pos++; n.next(); {
		member := written{from: len(dst)}
		dst, member.key, err = n.string(dst)
		if err != nil {
			return dst, err
		}
		n.pos = nextToken(n.text, n.pos)
		dst, err = n.value(append(dst, ": "...), depth)
		if err != nil {
			return dst, err
		}
		dst = append(dst, separator...)
		member.to = len(dst)
		members = append(members, member)
	}
	dst, _ = sortMembers(dst, members)
	return closed(dst, '}'), nil
}

// string also returns the string's text.
func (n *normalizer) string(dst []byte) ([]byte, string, error) {
	end, plain := EndOfString(n.text, n.pos)
	quoted := n.text[n.pos:end]
	n.pos = end
	if plain {
		return append(dst, quoted...), quoted[1 : len(quoted)-1], nil
	}
	text, err := Text(quoted)
	return Standard.AppendString(dst, []byte(text)), text, err
}

// number writes out an exponent, and keeps the decimals that were written: 1.50e1 is 15.0.
func (n *normalizer) number(dst []byte, x number) ([]byte, error) {
	first, end := x.significant()
	decimals := max(x.digits()-x.point, 0)
	wholeDigits := max(x.point-first, 0)
	if first == end {
		wholeDigits, x.negative = 0, false
	}
	if wholeDigits > mostWholeDigits || decimals > mostDecimals {
		return dst, sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	n.growth += wholeDigits + decimals - x.digits()
	if n.growth > mostGrowth {
		return dst, sqlerr.New(sqlerr.ProgramLimitExceeded, "JSON is too long for type jsonb").
			WithDetail("Its exponents stand for more than %d zeros.", mostGrowth)
	}
	if x.negative {
		dst = append(dst, '-')
	}
	if wholeDigits == 0 {
		dst = append(dst, '0')
	}
	for place := x.point - wholeDigits; place < x.point+decimals; place++ {
		if place == x.point {
			dst = append(dst, '.')
		}
		dst = append(dst, x.digit(place))
	}
	return dst, nil
}

// Text is Unquote for a string that must become SQL text, which holds neither a zero byte nor half of a surrogate pair.
func Text(quoted string) (string, error) {
	const escapeLength = len(`\u0000`)
	codeAt := func(at int) rune {
		if !strings.HasPrefix(quoted[at:], `\u`) {
			return -1
		}
		code, _ := strconv.ParseUint(quoted[at+len(`\u`):at+escapeLength], 16, 16)
		return rune(code)
	}
	for at := strings.IndexByte(quoted, '\\'); at >= 0 && at < len(quoted); at++ {
		if quoted[at] != '\\' {
			continue
		}
		switch code := codeAt(at); {
		case code == 0:
			return "", sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
				WithDetail(`\u0000 cannot be converted to text.`)
		case !utf16.IsSurrogate(code):
			at++
		case utf16.DecodeRune(code, codeAt(at+escapeLength)) == '\uFFFD':
			return "", errSyntax().WithDetail("A Unicode surrogate must be half of a pair.")
		default:
			at += 2*escapeLength - 1
		}
	}
	return Unquote(quoted), nil
}
