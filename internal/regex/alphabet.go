package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// class tests for a named kind of character. The classes are those of the locale C.UTF-8.
type class func(c rune) bool

func not(members class) class { return func(c rune) bool { return !members(c) } }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

// isAlpha takes in the digits of other scripts, so that they are part of a word though \d is only 0 to 9.
func isAlpha(c rune) bool {
	return unicode.IsLetter(c) || c > unicode.MaxASCII && unicode.In(c, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic)
}

func isAlnum(c rune) bool { return isAlpha(c) || isDigit(c) }
func isWord(c rune) bool  { return isAlnum(c) || c == '_' }

// isSpace leaves out the spaces that forbid a line break, and the control character NEL.
func isSpace(c rune) bool {
	return unicode.IsSpace(c) && c != 0x85 && c != 0xa0 && c != 0x2007 && c != 0x202f
}

func isPrint(c rune) bool { return unicode.IsGraphic(c) || unicode.In(c, unicode.Cf, unicode.Co) }
func isGraph(c rune) bool { return isPrint(c) && !isSpace(c) }

var namedClasses = map[string]class{
	"alnum": isAlnum, "alpha": isAlpha, "digit": isDigit, "space": isSpace, "word": isWord, "print": isPrint, "graph": isGraph,
	"cntrl": unicode.IsControl,
	"ascii": func(c rune) bool { return c <= unicode.MaxASCII },
	"blank": func(c rune) bool { return c == ' ' || c == '\t' },
	"lower": func(c rune) bool {
		return unicode.ToUpper(c) != c || unicode.In(c, unicode.Ll, unicode.Other_Lowercase)
	},
	"upper":  func(c rune) bool { return unicode.In(c, unicode.Lu, unicode.Lt, unicode.Other_Uppercase) },
	"punct":  func(c rune) bool { return isGraph(c) && !isAlnum(c) },
	"xdigit": func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) },
}

type runeRange struct{ low, high rune }

// characterSet is what one position of an expression accepts.
type characterSet struct {
	ranges              []runeRange
	classes             []class
	negated, ignoreCase bool
}

func (s *characterSet) has(c rune) bool {
	found := s.inRanges(c) || slices.ContainsFunc(s.classes, func(members class) bool { return members(c) })
	for other := unicode.SimpleFold(c); s.ignoreCase && !found && other != c; other = unicode.SimpleFold(other) {
		found = s.inRanges(other) && (unicode.ToLower(other) == c || unicode.ToUpper(other) == c)
	}
	return found != s.negated
}

// only returns the character of a set that has just one.
func (s *characterSet) only() (rune, bool) {
	if len(s.ranges) != 1 || s.classes != nil || s.negated {
		return 0, false
	}
	c := s.ranges[0].low
	return c, c == s.ranges[0].high && (!s.ignoreCase || unicode.SimpleFold(c) == c)
}

func (s *characterSet) inRanges(c rune) bool {
	return slices.ContainsFunc(s.ranges, func(r runeRange) bool { return r.low <= c && c <= r.high })
}

// kind is what an assertion needs to know of the character on either side of a place.
type kind uint8

const (
	otherKind kind = iota
	wordKind
	newlineKind
	edgeKind // the text ends there
	kinds
)

// assertion is a condition on a place between characters.
type assertion uint8

const (
	textStart assertion = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	boundary
	noBoundary
)

func (a assertion) holds(before, after kind) bool {
	switch a {
	case textStart:
		return before == edgeKind
	case textEnd:
		return after == edgeKind
	case lineStart:
		return before == edgeKind || before == newlineKind
	case lineEnd:
		return after == edgeKind || after == newlineKind
	case wordStart:
		return before != wordKind && after == wordKind
	case wordEnd:
		return before == wordKind && after != wordKind
	}
	atBoundary := (before == wordKind) != (after == wordKind)
	return atBoundary == (a == boundary)
}

// alphabet sorts characters into symbols. Two are the same symbol if nothing in the expression tells them apart,
// so [a-z]+\d has three: a letter, a digit and anything else. Those beyond ASCII are sorted when they are first met.
type alphabet struct {
	sets       []characterSet
	literals   map[rune]int // the place in sets of each single character
	tellsKinds bool         // the expression has an assertion

	// A symbol's signature has a byte for each set, which is 1 if the set holds it, and then its kind.
	signatures  []string
	bySignature map[string]symbol
	ofByte      [256]uint8
	ofRune      map[rune]symbol
	scratch     []byte
}

type symbol int32

const (
	// partOfRune is what ofByte gives for a byte that is not a whole character.
	partOfRune symbol = iota
	edgeSymbol
)

func (a *alphabet) add(set characterSet) int {
	a.sets = append(a.sets, set)
	return len(a.sets) - 1
}

func (a *alphabet) addLiteral(c rune, ignoreCase bool) int {
	if _, known := a.literals[c]; !known {
		a.literals[c] = a.add(characterSet{ranges: []runeRange{{c, c}}, ignoreCase: ignoreCase})
	}
	return a.literals[c]
}

// weight is about the steps that sorting one character takes.
func (a *alphabet) weight() (steps int) {
	for _, set := range a.sets {
		steps += 1 + len(set.ranges) + len(set.classes)
	}
	return steps
}

// sortASCII must follow the last added set.
func (a *alphabet) sortASCII() {
	edge := string(append(make([]byte, len(a.sets)), byte(edgeKind)))
	a.signatures = []string{partOfRune: "", edgeSymbol: edge}
	a.bySignature, a.ofRune = map[string]symbol{}, map[rune]symbol{}
	for c := range rune(utf8.RuneSelf) {
		a.ofByte[c] = uint8(a.sort(c))
	}
}

func (a *alphabet) sort(c rune) symbol {
	signature := append(a.scratch[:0], make([]byte, len(a.sets)+1)...)
	a.scratch = signature
	for i := range a.sets {
		if a.sets[i].has(c) {
			signature[i] = 1
		}
	}
	switch {
	case a.tellsKinds && c == '\n':
		signature[len(a.sets)] = byte(newlineKind)
	case a.tellsKinds && isWord(c):
		signature[len(a.sets)] = byte(wordKind)
	}
	s, known := a.bySignature[string(signature)]
	if !known {
		s = symbol(len(a.signatures))
		a.signatures = append(a.signatures, string(signature))
		a.bySignature[a.signatures[s]] = s
	}
	return s
}

func (a *alphabet) isIn(s symbol, set int32) bool { return a.signatures[s][set] != 0 }

func (a *alphabet) kindOf(s symbol) kind { return kind(a.signatures[s][len(a.sets)]) }
