package regex

import (
	"regexp"
	"strings"
	"unicode"
)

// This file reads the spellings of Perl and Go that are errors in PostgreSQL, so that taking them changes no answer of its.
// Views and checks of file format 1 may hold them.

var (
	groupName   = regexp.MustCompile(`^\?P?<\w+>`)
	innerFlags  = regexp.MustCompile(`^\(\?([ims]*)(?:-([ims]+))?([:)])`)
	unicodeName = regexp.MustCompile(`^[pP](?:([A-Z])|\{(\^?)(\w+)\})`)
)

// takeMatch skips what a pattern finds at the start of the rest, and returns that with its groups, or nil.
func (p *parser) takeMatch(pattern *regexp.Regexp) []string {
	parts := pattern.FindStringSubmatch(p.rest)
	if parts != nil {
		p.rest = p.rest[len(parts[0]):]
	}
	return parts
}

// takeFlags reads (?i) or (?-i), whose flags last to the end of the enclosing group, and reports whether there was one.
// It takes (?i:a) for (?:(?i)a).
func (p *parser) takeFlags() bool {
	if !strings.HasPrefix(p.rest, "(?") || strings.HasPrefix(p.rest, "(?:") || strings.HasPrefix(p.rest, "(?)") {
		return false
	}
	parts := p.takeMatch(innerFlags)
	switch {
	case parts == nil:
		return false
	case parts[3] == ":":
		p.rest = "(?:" + strings.TrimSuffix(parts[0], ":") + ")" + p.rest
	default:
		p.setFlags(parts[1], true)
		p.setFlags(parts[2], false)
	}
	return true
}

func (p *parser) setFlags(flags string, on bool) {
	for _, flag := range flags {
		switch flag {
		case 'i':
			p.IgnoreCase = on
		case 'm':
			p.AnchorsAtLines = on
		case 's':
			p.DotStopsAtLine = !on
		}
	}
}

// unquote replaces the text up to \E by one with its punctuation escaped. It follows \Q.
func (p *parser) unquote() {
	quoted, rest, _ := strings.Cut(p.rest, `\E`)
	var escaped strings.Builder
	for _, c := range quoted {
		if !isAlnum(c) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(c)
	}
	p.rest = escaped.String() + rest
}

// hexCode reads what follows \x: digits, which may be in braces.
func (p *parser) hexCode() rune {
	braced := p.take("{")
	code := p.codePoint(16, 1, len(p.rest))
	if braced && !p.take("}") {
		p.fail(errEscape)
	}
	return code
}

// unicodeClass reads what follows the backslash of \pL, \p{Greek} or \P{Lu}. It returns nil if that is something else.
func (p *parser) unicodeClass() class {
	parts := p.takeMatch(unicodeName)
	if parts == nil {
		return nil
	}
	name := parts[1] + parts[3]
	if p.IgnoreCase && (name == "Lu" || name == "Ll" || name == "Lt") {
		name = "LC" // the letters that have a case
	}
	table := unicode.Categories[name]
	if table == nil {
		table = unicode.Scripts[name]
	}
	if table == nil {
		p.fail(invalid("invalid character class"))
		return isAlpha
	}
	negated := (parts[0][0] == 'P') != (parts[2] == "^")
	return func(c rune) bool { return unicode.Is(table, c) != negated }
}
