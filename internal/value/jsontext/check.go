package jsontext

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// MaxDepth is the most levels of a json value. It is encoding/json's limit too.
	MaxDepth = 10_000
	// MaxNormalDepth is the most levels of a jsonb value, whose functions may pass over the text once for each level.
	MaxNormalDepth = 1000
	// MaxNormalBytes is the longest jsonb value. Respelling one cannot be interrupted, and this much takes about a second.
	MaxNormalBytes = 64 << 20
)

func errSyntax() *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json")
}

func errTooDeep(limit int) error {
	return sqlerr.New(sqlerr.StatementTooComplex, "JSON is nested too deeply").WithDetail("The limit is %d levels.", limit)
}

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "JSON is too long for type jsonb").
	WithDetail("The limit is %d MB.", MaxNormalBytes>>20).WithHint("Type json holds longer values.")

// Check returns an error unless text is one JSON value.
func Check(text string) error { return CheckUnless(text, func() error { return nil }) }

// CheckUnless is Check, but asks after each megabyte whether to stop, which encoding/json cannot be made to do.
func CheckUnless(text string, stop func() error) error {
	c := checker{text: text, stop: stop, nextLook: bytesPerLook}
	valid := c.value(0)
	c.skipSpaces()
	if c.err == nil && (!valid || c.pos < len(text)) {
		return errSyntax()
	}
	return c.err
}

const bytesPerLook = 1 << 20

// checker's methods move past a part of the text, and report whether it was valid.
type checker struct {
	text     string
	pos      int
	stop     func() error
	nextLook int
	err      error // why it gave up, unless that was the syntax
}

func (c *checker) value(depth int) bool {
	if c.pos >= c.nextLook {
		c.nextLook, c.err = c.pos+bytesPerLook, c.stop()
	}
	switch {
	case c.err != nil:
		return false
	case c.take('"'):
		return c.restOfString()
	case c.take('['):
		return c.restOfContainer(']', depth+1)
	case c.take('{'):
		return c.restOfContainer('}', depth+1)
	}
	from := c.pos
	c.pos = EndOfWord(c.text, from)
	word := c.text[from:c.pos]
	return IsNumber(word) || word == "true" || word == "false" || word == "null"
}

func (c *checker) restOfContainer(closing byte, depth int) bool {
	if depth > MaxDepth {
		c.err = errTooDeep(MaxDepth)
		return false
	}
	if c.take(closing) {
		return true
	}
	for (closing == ']' || c.key()) && c.value(depth) {
		if !c.take(',') {
			return c.take(closing)
		}
	}
	return false
}

func (c *checker) key() bool { return c.take('"') && c.restOfString() && c.take(':') }

func (c *checker) restOfString() bool {
	for c.pos < len(c.text) {
		b := c.text[c.pos]
		c.pos++
		switch {
		case b == '"':
			return true
		case b < ' ', b == '\\' && !c.restOfEscape():
			return false
		}
	}
	return false
}

func (c *checker) restOfEscape() bool {
	const codeLength = len("u0000")
	switch rest := c.text[c.pos:]; {
	case rest != "" && strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0:
		c.pos++
		return true
	case len(rest) >= codeLength && rest[0] == 'u':
		c.pos += codeLength
		return strings.Trim(rest[1:codeLength], "0123456789abcdefABCDEF") == ""
	}
	return false
}

// take moves past spaces, and then past a byte if it is the next.
func (c *checker) take(b byte) bool {
	c.skipSpaces()
	found := c.pos < len(c.text) && c.text[c.pos] == b
	if found {
		c.pos++
	}
	return found
}

func (c *checker) skipSpaces() {
	for c.pos < len(c.text) && IsSpace(c.text[c.pos]) {
		c.pos++
	}
}

// CheckDepth returns an error if text has more than MaxDepth levels. It must follow whatever wraps JSON in more JSON.
func CheckDepth(text string) error {
	if len(text) <= MaxDepth {
		return nil
	}
	for pos, depth := 0, 0; pos >= 0 && pos < len(text); {
		switch text[pos] {
		case '"':
			pos, _ = EndOfString(text, pos)
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth > MaxDepth {
			return errTooDeep(MaxDepth)
		}
		pos++
	}
	return nil
}
