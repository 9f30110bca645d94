package regex

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/minidb/minidb/internal/sqlerr"
)

// This file reads what follows a backslash, and what stands in brackets.

var (
	errEscape   = invalid(`invalid escape \ sequence`)
	errRange    = invalid("invalid character range")
	errBrackets = invalid("brackets [] not balanced")

	escapedAssertions = map[byte]assertion{
		'A': textStart, 'Z': textEnd, 'z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': boundary, 'Y': noBoundary,
	}
	escapedCharacters = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	escapedClasses    = map[byte]class{'d': isDigit, 's': isSpace, 'w': isWord, 'D': not(isDigit), 'S': not(isSpace), 'W': not(isWord)}
)

func (p *parser) escapedAtom() *node {
	if p.rest == "" {
		p.fail(errEscape)
		return newNode(opSequence)
	}
	if a, known := escapedAssertions[p.rest[0]]; known {
		p.nextRune()
		return p.assert(a)
	}
	if members := p.escapedClass(); members != nil {
		return p.characters(characterSet{classes: []class{members}})
	}
	return p.literal(p.escapedCharacter())
}

// escapedClass reads a class such as \d, after its backslash. It returns nil if something else follows.
func (p *parser) escapedClass() class {
	members := escapedClasses[p.rest[0]]
	if members == nil {
		return p.unicodeClass()
	}
	p.nextRune()
	return members
}

func (p *parser) escapedCharacter() rune {
	if p.atDigit() {
		return p.numberedEscape()
	}
	c := p.nextRune()
	switch {
	case escapedCharacters[c] != 0:
		return escapedCharacters[c]
	case c == 'c' && p.rest != "":
		return p.nextRune() & 0x1f
	case c == 'u':
		return p.codePoint(16, 4, 4)
	case c == 'U':
		return p.codePoint(16, 8, 8)
	case c == 'x':
		return p.hexCode()
	case c <= unicode.MaxASCII && isAlpha(c):
		p.fail(errEscape)
	}
	return c
}

// numberedEscape reads an octal code. One digit, or the number of a group that has begun, is a back reference instead.
func (p *parser) numberedEscape() rune {
	digits := p.rest[:len(p.rest)-len(strings.TrimLeftFunc(p.rest, isDigit))]
	number, err := strconv.Atoi(digits)
	switch {
	case digits[0] == '0':
	case err == nil && number <= p.groups:
		p.fail(sqlerr.Unsupported("a back reference in a regular expression"))
	case len(digits) == 1:
		p.fail(invalid("invalid backreference number"))
	}
	if digits[0] > '3' {
		return p.codePoint(8, 1, 2) // a third digit would pass 255
	}
	return p.codePoint(8, 1, 3)
}

// codePoint reads from least to most digits of a base.
func (p *parser) codePoint(base, least, most int) rune {
	length := 0
	for length < min(most, len(p.rest)) && strings.ContainsRune("0123456789abcdef"[:base], unicode.ToLower(rune(p.rest[length]))) {
		length++
	}
	code, err := strconv.ParseInt(p.rest[:length], base, 32)
	p.rest = p.rest[length:]
	if err != nil || length < least {
		p.fail(errEscape)
	}
	return rune(code)
}

// bracket reads a set up to its closing bracket, which is an ordinary character if it comes first.
func (p *parser) bracket() characterSet {
	set, negated := characterSet{ignoreCase: p.IgnoreCase}, p.take("^")
	for first := true; p.err == nil && (first || !p.take("]")); first = false {
		if !first && p.atRangeDash() {
			p.fail(errRange)
		}
		low, members := p.bracketElement()
		if members != nil {
			set.classes = append(set.classes, members)
			continue
		}
		high := low
		if p.atRangeDash() {
			p.nextRune()
			high, members = p.bracketElement()
		}
		if members != nil || high < low {
			p.fail(errRange)
		}
		set.ranges = append(set.ranges, runeRange{low, high})
	}
	if negated {
		return p.complement(set)
	}
	return set
}

func (p *parser) atRangeDash() bool {
	return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]")
}

// bracketElement reads a character, or else a class.
func (p *parser) bracketElement() (rune, class) {
	switch {
	case p.rest == "" || p.rest == `\`:
		p.fail(errBrackets)
		return 0, nil
	case p.take("[:"):
		return 0, p.namedClass(p.nameUpTo(":]"))
	case p.take("[."):
		return p.collatingElement(p.nameUpTo(".]")), nil
	case p.take("[="):
		return p.collatingElement(p.nameUpTo("=]")), nil
	case !p.take(`\`):
		return p.nextRune(), nil
	}
	if members := p.escapedClass(); members != nil {
		return 0, members
	}
	return p.escapedCharacter(), nil
}

func (p *parser) nameUpTo(end string) string {
	name, rest, closed := strings.Cut(p.rest, end)
	p.rest = rest
	if !closed {
		p.fail(errBrackets)
	}
	return name
}

func (p *parser) namedClass(name string) class {
	if positive, negated := strings.CutPrefix(name, "^"); negated && namedClasses[positive] != nil {
		return not(p.namedClass(positive))
	}
	if p.IgnoreCase && (name == "lower" || name == "upper") {
		return isAlpha
	}
	if namedClasses[name] == nil {
		p.fail(invalid("invalid character class"))
	}
	return namedClasses[name]
}

func (p *parser) collatingElement(name string) rune {
	characters := []rune(name)
	if len(characters) != 1 {
		p.fail(sqlerr.Unsupported("a named collating element in a regular expression"))
		return 0
	}
	return characters[0]
}
