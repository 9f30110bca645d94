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
	innerFlags  = regexp.MustCompile(`^\(\?([ims]+|-[ims]+|[ims]+-[ims]+)\)`)
	groupFlags  = regexp.MustCompile(`^\?([ims]*|[ims]*-[ims]+):`)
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

// takeFlags reads the flags of (?i) or of (?i-s:...), which last to the end of the group, and reports whether there were any.
func (p *parser) takeFlags(spelling *regexp.Regexp) bool {
	parts := p.takeMatch(spelling)
	if parts == nil {
		return false
	}
	on := true
	for _, flag := range parts[1] {
		switch flag {
		case '-':
			on = false
		case 'i':
			p.IgnoreCase = on
		case 'm':
			p.AnchorsAtLines = on
		case 's':
			p.DotStopsAtLine = !on
		}
	}
	return true
}

// quoted reads the characters from \Q to \E. A quantifier after them applies to the last.
func (p *parser) quoted() (items []*node) {
	var text string
	text, p.rest, _ = strings.Cut(p.rest, `\E`)
	for _, c := range text {
		items = append(items, p.literal(c))
	}
	if last := len(items) - 1; last >= 0 {
		items[last] = p.quantified(items[last])
	}
	return items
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
