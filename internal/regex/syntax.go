package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// maxCount is the greatest bound of a quantifier such as {m,n}.
	maxCount = 1000
	// maxDepth bounds the nesting of parentheses, and maxGroups the number of those that capture, so that every pass may recurse.
	maxDepth, maxGroups = 250, 1000
	// MaxSize bounds an expression once its counted repetitions are written out. A unit is about one instruction.
	MaxSize = 500_000
	// unbounded is the upper bound of * and +.
	unbounded = -1
)

// ErrTooComplex reports an expression beyond one of the limits.
var ErrTooComplex = invalid("regular expression is too complex")

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

type operator uint8

const (
	opCharacter operator = iota // one character of a set
	opAssert
	opSequence
	opChoice
	opRepeat
	opGroup
)

// node is an expression.
type node struct {
	op        operator
	set       int // of opCharacter: a place in the alphabet's sets
	assertion assertion
	subs      []*node
	min, max  int    // of opRepeat
	prefers   traits // of opRepeat: longer, shorter, or for {m} neither
	group     int
	size      int
}

func newNode(op operator, subs ...*node) *node {
	n := &node{op: op, subs: subs, size: 1}
	for _, sub := range subs {
		n.size += sub.size
	}
	return n
}

func newRepeat(sub *node, least, most int, prefers traits) *node {
	size := (sub.size + 1) * max(least+1, most)
	return &node{op: opRepeat, subs: []*node{sub}, min: least, max: most, prefers: prefers, size: size}
}

// parser reads an expression. After its first error it sees the end of the pattern.
type parser struct {
	Options
	rest          string
	alphabet      *alphabet
	groups, depth int
	err           error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
}

// take skips a prefix, and reports whether it was there.
func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) nextRune() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

// skipIgnored passes what matches nothing by itself: comments, flags, and white space if the syntax is expanded.
func (p *parser) skipIgnored() {
	for {
		if p.Expanded {
			p.rest = strings.TrimLeftFunc(p.rest, isSpace)
		}
		switch {
		case p.take("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case strings.HasPrefix(p.rest, "(?") && p.takeFlags(innerFlags):
		case p.Expanded && p.take("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		default:
			return
		}
	}
}

func (p *parser) pattern() *node {
	p.leadingOptions()
	if len(p.rest) > MaxSize {
		p.fail(ErrTooComplex)
	}
	if p.Literal {
		var characters []*node
		for p.rest != "" {
			characters = append(characters, p.literal(p.nextRune()))
		}
		return newNode(opSequence, characters...)
	}
	tree := p.choice()
	if p.rest != "" {
		p.fail(invalid("parentheses () not balanced"))
	}
	return tree
}

// leadingOptions reads ***=, ***: and options such as (?i).
func (p *parser) leadingOptions() {
	if p.Literal || p.take("***=") {
		p.Literal = true
		return
	}
	p.take("***:")
	if len(p.rest) < 3 || !strings.HasPrefix(p.rest, "(?") || !unicode.IsLetter(rune(p.rest[2])) {
		return
	}
	flags, rest, closed := strings.Cut(p.rest[2:], ")")
	if strings.ContainsAny(flags, ":-<") { // see extensions.go
		return
	}
	p.rest = rest
	err := p.Set(flags)
	switch {
	case err != nil && sqlerr.From(err).Code == sqlerr.FeatureNotSupported:
		p.fail(err)
	case err != nil || !closed:
		p.fail(invalid("invalid embedded option"))
	}
}

func (p *parser) choice() *node {
	branches := []*node{p.sequence()}
	for p.take("|") {
		branches = append(branches, p.sequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return newNode(opChoice, branches...)
}

func (p *parser) sequence() *node {
	var items []*node
	for p.skipIgnored(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipIgnored() {
		if p.take(`\Q`) {
			items = append(items, p.quoted()...)
			continue
		}
		item := p.atom()
		if item.op != opAssert {
			item = p.quantified(item)
		}
		if item.size > MaxSize {
			p.fail(ErrTooComplex)
		}
		items = append(items, item)
	}
	return newNode(opSequence, items...)
}

func (p *parser) atom() *node {
	switch {
	case strings.IndexByte("*+?", p.rest[0]) >= 0 || p.takeBound():
		p.fail(invalid("quantifier operand invalid"))
		return newNode(opSequence)
	case p.take("("):
		return p.parenthesized()
	case p.take("[[:<:]]"):
		return p.assert(wordStart)
	case p.take("[[:>:]]"):
		return p.assert(wordEnd)
	case p.take("["):
		return p.characters(p.bracket())
	case p.take(`\`):
		return p.escapedAtom()
	case p.take("."):
		return p.characters(p.complement(characterSet{}))
	case p.AnchorsAtLines && p.take("^"):
		return p.assert(lineStart)
	case p.AnchorsAtLines && p.take("$"):
		return p.assert(lineEnd)
	case p.take("^"):
		return p.assert(textStart)
	case p.take("$"):
		return p.assert(textEnd)
	}
	return p.literal(p.nextRune())
}

func (p *parser) parenthesized() *node {
	group, outerOptions := 0, p.Options
	switch {
	case p.take("?="), p.take("?!"), p.take("?<="), p.take("?<!"):
		p.fail(sqlerr.Unsupported("lookahead or lookbehind in a regular expression"))
	case !p.takeFlags(groupFlags):
		p.takeMatch(groupName)
		p.groups++
		group = p.groups
	}
	p.depth++
	if p.depth > maxDepth || p.groups > maxGroups {
		p.fail(ErrTooComplex)
	}
	inner := p.choice()
	p.Options = outerOptions
	p.depth--
	if !p.take(")") {
		p.fail(invalid("parentheses () not balanced"))
	}
	if group == 0 {
		return inner
	}
	captured := newNode(opGroup, inner)
	captured.group = group
	return captured
}

// quantified applies the quantifier that follows an atom, if any.
func (p *parser) quantified(atom *node) *node {
	p.skipIgnored()
	least, most, prefers := 0, unbounded, longer
	switch {
	case p.take("*"):
	case p.take("+"):
		least = 1
	case p.take("?"):
		most = 1
	case p.takeBound():
		least, most, prefers = p.bounds()
	default:
		return atom
	}
	if p.take("?") && prefers != 0 {
		prefers = shorter
	}
	return newRepeat(atom, least, most, prefers)
}

// takeBound skips a brace that opens a bound. One that no digit follows is an ordinary character.
func (p *parser) takeBound() bool {
	before := p.rest
	if p.take("{") {
		p.skipIgnored()
		if p.atDigit() {
			return true
		}
	}
	p.rest = before
	return false
}

func (p *parser) atDigit() bool { return p.rest != "" && isDigit(rune(p.rest[0])) }

func (p *parser) bounds() (least, most int, prefers traits) {
	least = p.count()
	most = least
	if p.take(",") {
		p.skipIgnored()
		most, prefers = unbounded, longer
		if p.atDigit() {
			most = p.count()
		}
	}
	switch {
	case p.rest == "":
		p.fail(invalid("braces {} not balanced"))
	case !p.take("}"), max(least, most) > maxCount, most != unbounded && most < least:
		p.fail(invalid("invalid repetition count(s)"))
	}
	return least, most, prefers
}

func (p *parser) count() (n int) {
	for ; p.atDigit(); p.skipIgnored() {
		n = min(10*n+int(p.nextRune()-'0'), maxCount+1)
	}
	return n
}

func (p *parser) assert(a assertion) *node {
	p.alphabet.tellsKinds = true
	return &node{op: opAssert, assertion: a, size: 1}
}

func (p *parser) literal(c rune) *node {
	return &node{op: opCharacter, set: p.alphabet.addLiteral(c, p.IgnoreCase), size: 1}
}

func (p *parser) characters(set characterSet) *node {
	return &node{op: opCharacter, set: p.alphabet.add(set), size: 1}
}

// complement returns the characters outside a set, as . and [^...] mean them.
func (p *parser) complement(set characterSet) characterSet {
	set.negated = true
	if p.DotStopsAtLine {
		set.ranges = append(set.ranges, runeRange{'\n', '\n'})
	}
	return set
}
