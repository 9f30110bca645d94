package parser

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser/ast"
)

// longestRadixInteger bounds a hexadecimal, octal or binary constant, whose conversion is not linear.
// No type holds a value of even a tenth as many digits.
const longestRadixInteger = 2000

func (s *scanner) constant(kind, start int, literalKind ast.LiteralKind, text string) token {
	value := &ast.Literal{Loc: ast.Loc{At: position(start)}, Kind: literalKind, Text: text}
	return token{kind: kind, start: start, end: s.offset, value: value}
}

func (s *scanner) number() token {
	start := s.offset
	if s.text[start] == '0' && strings.IndexByte("xob", lower(s.byteAt(start+1))) >= 0 {
		return s.radixInteger()
	}
	s.skipDigits()
	integerEnd := s.offset
	if s.byteAt(s.offset) == '.' {
		s.offset++
		s.skipDigits()
	}
	if lower(s.byteAt(s.offset)) == 'e' {
		exponent := s.offset + 1
		if c := s.byteAt(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(s.byteAt(exponent)) {
			s.offset = exponent
			s.skipDigits()
		}
	}
	if isWordStart(s.byteAt(s.offset)) {
		s.offset = wordEnd(s.text, s.offset)
		return s.invalid(start, "trailing junk after numeric literal")
	}
	text := strings.ReplaceAll(s.text[start:s.offset], "_", "")
	if s.offset == integerEnd {
		return s.constant(INTEGER, start, ast.IntegerLiteral, text)
	}
	return s.constant(DECIMAL, start, ast.DecimalLiteral, text)
}

// skipDigits passes digits and single underscores between them.
func (s *scanner) skipDigits() {
	for isDigit(s.byteAt(s.offset)) {
		s.offset++
		if s.byteAt(s.offset) == '_' && isDigit(s.byteAt(s.offset+1)) {
			s.offset++
		}
	}
}

func (s *scanner) radixInteger() token {
	start := s.offset
	s.offset = wordEnd(s.text, start)
	if s.offset-start > longestRadixInteger {
		return s.refuse(start, sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format"))
	}
	value, ok := new(big.Int).SetString(s.text[start:s.offset], 0)
	if !ok {
		return s.invalid(start, "trailing junk after numeric literal")
	}
	return s.constant(INTEGER, start, ast.IntegerLiteral, value.String())
}

// dollar reads a parameter or a dollar-quoted string.
func (s *scanner) dollar() token {
	start := s.offset
	if isDigit(s.byteAt(start + 1)) {
		return s.param()
	}
	tag := dollarTag(s.text[start:])
	if tag == "" {
		return s.take('$', 1)
	}
	body, _, closed := strings.Cut(s.text[start+len(tag):], tag)
	if !closed {
		s.offset = len(s.text)
		return s.invalid(start, "unterminated dollar-quoted string")
	}
	s.offset += len(body) + 2*len(tag)
	return s.constant(STRING, start, ast.StringLiteral, body)
}

// dollarTag returns the $tag$ that text begins with, if any. The first byte is a dollar sign.
func dollarTag(text string) string {
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '$':
			return text[:i+1]
		case !isWordPart(c) || i == 1 && isDigit(c):
			return ""
		}
	}
	return ""
}

func (s *scanner) param() token {
	start := s.offset
	for s.offset++; isDigit(s.byteAt(s.offset)); {
		s.offset++
	}
	if isWordStart(s.byteAt(s.offset)) {
		s.offset = wordEnd(s.text, s.offset)
		return s.invalid(start, "trailing junk after parameter")
	}
	number, err := strconv.Atoi(s.text[start+1 : s.offset])
	switch {
	case err != nil || number > maxParam:
		return s.invalid(start, "parameter number too large")
	case number == 0:
		return s.refuse(start, sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $0"))
	}
	return token{kind: PARAM, start: start, end: s.offset, value: &ast.Param{Loc: ast.Loc{At: position(start)}, Number: number}}
}

// quoteEnd reads on inside quotes and returns the offset after the closing one. A doubled quote closes nothing.
func quoteEnd(text string, offset int, quote byte, backslashEscapes bool) (end int, closed bool) {
	for ; offset < len(text); offset++ {
		switch c := text[offset]; {
		case c == '\\' && backslashEscapes, c == quote && offset+1 < len(text) && text[offset+1] == quote:
			offset++
		case c == quote:
			return offset + 1, true
		}
	}
	return len(text), false
}

// quotedString reads a string whose opening quote is next. The token begins at start, with any prefix.
func (s *scanner) quotedString(start int, backslashEscapes bool) token {
	var parts []string
	for more := true; more; more = s.continuesString() {
		bodyStart := s.offset + 1
		var closed bool
		s.offset, closed = quoteEnd(s.text, bodyStart, '\'', backslashEscapes)
		if !closed {
			return s.invalid(start, "unterminated quoted string")
		}
		body := s.text[bodyStart : s.offset-1]
		if !backslashEscapes {
			parts = append(parts, strings.ReplaceAll(body, "''", "'"))
			continue
		}
		part, err := unescape(body, bodyStart)
		if err != nil {
			return s.refuse(start, err)
		}
		parts = append(parts, part)
	}
	text := strings.Join(parts, "")
	if backslashEscapes {
		if offset := firstInvalidByte(text); offset >= 0 {
			return s.refuse(start, invalidByte(text[offset]))
		}
	}
	return s.constant(STRING, start, ast.StringLiteral, text)
}

// continuesString moves to the next quote if only space with a line break lies before it: such strings are one.
func (s *scanner) continuesString() bool {
	lineBreak := false
	for offset := s.offset; ; offset++ {
		switch c := s.byteAt(offset); {
		case isSpace(c):
			lineBreak = lineBreak || c == '\n' || c == '\r'
		case c == '-' && s.byteAt(offset+1) == '-':
			offset = lineEnd(s.text, offset) - 1
		case c == '\'' && lineBreak:
			s.offset = offset
			return true
		default:
			return false
		}
	}
}

// unescape resolves the escapes in the body of an E string, which begins at offset in the statement.
func unescape(body string, offset int) (string, *sqlerr.Error) {
	text := make([]byte, 0, len(body))
	for i := 0; i < len(body); {
		c := body[i]
		if c != '\\' && c != '\'' {
			text, i = append(text, c), i+1
			continue
		}
		c = body[i+1]
		switch simple := strings.IndexByte("bfnrtv", c); {
		case simple >= 0:
			text, i = append(text, "\b\f\n\r\t\v"[simple]), i+2
		case '0' <= c && c <= '7':
			value, digits := leadingDigits(body[i+1:], 8, 3)
			text, i = append(text, byte(value)), i+1+digits
		case c == 'x':
			value, digits := leadingDigits(body[i+2:], 16, 2)
			if digits == 0 {
				value = 'x'
			}
			text, i = append(text, byte(value)), i+2+digits
		case c == 'u' || c == 'U':
			r, length, err := unicodeEscape(body[i:])
			if err != nil {
				return "", err.At(position(offset + i))
			}
			text, i = utf8.AppendRune(text, r), i+length
		default:
			text, i = append(text, c), i+2
		}
	}
	return string(text), nil
}

// unicodeEscape reads \uXXXX or \UXXXXXXXX, and the second half too of a surrogate pair.
func unicodeEscape(text string) (r rune, length int, err *sqlerr.Error) {
	r, length = codePoint(text)
	if length == 0 {
		return 0, 0, sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \uXXXX or \UXXXXXXXX.`)
	}
	if utf16.IsSurrogate(r) {
		low, lowLength := codePoint(text[length:])
		r = utf16.DecodeRune(r, low)
		if r == utf8.RuneError {
			return 0, 0, sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
		}
		length += lowLength
	}
	if r == 0 || !utf8.ValidRune(r) {
		return 0, 0, sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape value")
	}
	return r, length, nil
}

// codePoint reads one Unicode escape. The length is zero if text begins with none.
func codePoint(text string) (r rune, length int) {
	want := 4
	if strings.HasPrefix(text, `\U`) {
		want = 8
	} else if !strings.HasPrefix(text, `\u`) {
		return 0, 0
	}
	if value, digits := leadingDigits(text[2:], 16, want); digits == want {
		return rune(value), 2 + want
	}
	return 0, 0
}

func leadingDigits(text string, base, most int) (value, digits int) {
	for ; digits < most && digits < len(text); digits++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], lower(text[digits]))
		if digit < 0 {
			break
		}
		value = value*base + digit
	}
	return value, digits
}

// ReplaceStrings returns the text of source with new values for the string constants that begin at the given positions.
func ReplaceStrings(source ast.Source, values map[sqlerr.Pos]string) string {
	var text strings.Builder
	copied := 0
	for _, at := range slices.Sorted(maps.Keys(values)) {
		s := scanner{text: source.Text, offset: int(at - source.At)}
		text.WriteString(source.Text[copied:s.offset])
		text.WriteString(sqltext.QuoteString(values[at]))
		copied = s.next().end
	}
	return text.String() + source.Text[copied:]
}
