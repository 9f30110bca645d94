package parser

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	endOfText = 0
	// longestOperator is PostgreSQL's limit. It also keeps a long run of signs from being scanned again for each.
	longestOperator = 63
)

// token is a token of the grammar or a single character.
type token struct {
	kind        int
	start, end  int  // byte offsets
	value       any  // the node of a constant or parameter; the *sqlerr.Error of an INVALID token
	endsPattern bool // the parenthesis that closes a PATTERN clause
}

func (t token) pos() sqlerr.Pos { return position(t.start) }

// scanner cuts text into tokens. To look ahead, scan a copy.
type scanner struct {
	text   string
	offset int
	// patternDepth counts the open parentheses of a PATTERN clause. Inside it, *? is two tokens and A$ is no name.
	patternDepth int
	firstRelease bool // see ParseFormat1
}

func (s *scanner) next() token {
	if start, closed := s.skipSpace(); !closed {
		return s.invalid(start, "unterminated /* comment")
	}
	start := s.offset
	if start == len(s.text) {
		return token{kind: endOfText, start: start, end: start}
	}
	switch c := s.text[start]; {
	case c == '"':
		return s.quotedName()
	case isDigit(c) || c == '.' && isDigit(s.byteAt(start+1)):
		return s.number()
	case s.patternDepth > 0:
		return s.patternToken()
	case c == '\'':
		return s.quotedString(start, false)
	case isWordStart(c):
		return s.word()
	case c == '$':
		return s.dollar()
	case c == ':' && s.byteAt(start+1) == ':':
		return s.take(TYPECAST, 2)
	case c == ':' && s.byteAt(start+1) == '=':
		return s.take(ARROW, 2)
	case isOperatorByte(c):
		return s.operator()
	default:
		return s.take(int(c), 1)
	}
}

// take returns the next length bytes as a token.
func (s *scanner) take(kind, length int) token {
	s.offset += length
	return token{kind: kind, start: s.offset - length, end: s.offset}
}

// invalid reports a syntax error in the text from start up to the scanner's offset.
func (s *scanner) invalid(start int, problem string) token {
	return s.refuse(start, syntaxError(position(start), "%s at or near %s", problem, excerpt(s.text[start:s.offset])))
}

func (s *scanner) refuse(start int, err *sqlerr.Error) token {
	if err.Pos == 0 {
		err = err.At(position(start))
	}
	return token{kind: INVALID, start: start, end: s.offset, value: err}
}

// byteAt returns zero beyond the end of the text.
func (s *scanner) byteAt(offset int) byte {
	if offset < len(s.text) {
		return s.text[offset]
	}
	return 0
}

// skipSpace passes spaces and comments. If a comment is not closed, it tells where that began.
func (s *scanner) skipSpace() (commentStart int, closed bool) {
	for {
		switch c := s.byteAt(s.offset); {
		case isSpace(c):
			s.offset++
		case c == '-' && s.byteAt(s.offset+1) == '-':
			s.offset = lineEnd(s.text, s.offset)
		case c == '/' && s.byteAt(s.offset+1) == '*':
			start := s.offset
			end, stillOpen := commentEnd(s.text, start+2, 1)
			s.offset = end
			if stillOpen > 0 {
				return start, false
			}
		default:
			return 0, true
		}
	}
}

func lineEnd(text string, offset int) int {
	if length := strings.IndexAny(text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(text)
}

// commentEnd reads on inside depth nested comments, until all are closed or the text ends.
func commentEnd(text string, offset, depth int) (end, stillOpen int) {
	for depth > 0 && offset < len(text) {
		switch {
		case strings.HasPrefix(text[offset:], "/*"):
			offset, depth = offset+2, depth+1
		case strings.HasPrefix(text[offset:], "*/"):
			offset, depth = offset+2, depth-1
		default:
			offset++
		}
	}
	return offset, depth
}

func (s *scanner) word() token {
	start := s.offset
	end := wordEnd(s.text, start)
	if end == start+1 {
		switch prefix := lower(s.text[start]); {
		case s.byteAt(end) == '\'' && (prefix == 'e' || prefix == 'n'):
			s.offset = end
			return s.quotedString(start, prefix == 'e')
		case s.byteAt(end) == '\'' && (prefix == 'b' || prefix == 'x'):
			s.offset = end
			return s.refuse(start, sqlerr.Unsupported("a bit string"))
		case prefix == 'u' && s.byteAt(end) == '&' && (s.byteAt(end+1) == '\'' || s.byteAt(end+1) == '"'):
			s.offset = end
			return s.refuse(start, sqlerr.Unsupported("the U& prefix").WithHint(`Write a Unicode escape as E'\u00e9'.`))
		}
	}
	return s.take(wordToken(s.text[start:end]), end-start)
}

func wordEnd(text string, offset int) int {
	for offset < len(text) && (isWordPart(text[offset]) || text[offset] == '$') {
		offset++
	}
	return offset
}

func (s *scanner) quotedName() token {
	start := s.offset
	end, closed := quoteEnd(s.text, start+1, '"', false)
	s.offset = end
	switch {
	case !closed:
		return s.invalid(start, "unterminated quoted identifier")
	case end == start+2:
		return s.invalid(start, "zero-length delimited identifier")
	}
	return token{kind: IDENT, start: start, end: end}
}

func (s *scanner) operator() token {
	start := s.offset
	rest := s.text[start:]
	length := 1
	for length < len(rest) && length <= longestOperator && isOperatorByte(rest[length]) &&
		!strings.HasPrefix(rest[length:], "--") && !strings.HasPrefix(rest[length:], "/*") {
		length++
	}
	// An operator ends in a sign only if it has a character that standard SQL's lack, so a<-1 is a < -1.
	if !strings.ContainsAny(rest[:length], "~!@#%^&|`?") {
		length = max(1, len(strings.TrimRight(rest[:length], "+-")))
	}
	switch rest[:length] {
	case "+", "-", "*", "/", "%", "^", "=":
		return s.take(int(rest[0]), 1)
	case "<", ">", "<=", ">=", "<>", "!=":
		return s.take(COMPARE, length)
	case "=>":
		return s.take(ARROW, length)
	}
	t := s.take(OP, length)
	if length > longestOperator {
		return s.invalid(start, "operator too long")
	}
	return t
}

func (s *scanner) patternToken() token {
	start := s.offset
	c := s.text[start]
	switch {
	case isWordStart(c):
		end := start
		for isWordPart(s.byteAt(end)) {
			end++
		}
		if kind := wordToken(s.text[start:end]); isReserved(kind) {
			return s.take(kind, end-start)
		}
		return s.take(IDENT, end-start)
	case c == '{' && s.byteAt(start+1) == '-' && !isDigit(s.byteAt(start+2)):
		return s.take(OPEN_EXCLUSION, 2)
	case c == '-' && s.byteAt(start+1) == '}':
		return s.take(CLOSE_EXCLUSION, 2)
	case c == '(':
		s.patternDepth++
	case c == ')':
		s.patternDepth--
		t := s.take(')', 1)
		t.endsPattern = s.patternDepth == 0
		return t
	}
	return s.take(int(c), 1)
}

func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isWordStart(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' || c == '_' || c >= 0x80 }
func isWordPart(c byte) bool  { return isWordStart(c) || isDigit(c) }

func isOperatorByte(c byte) bool {
	switch c {
	case '+', '-', '*', '/', '<', '>', '=', '~', '!', '@', '#', '%', '^', '&', '|', '`', '?':
		return true
	}
	return false
}
