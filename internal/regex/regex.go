// Package regex matches PostgreSQL's regular expressions. It is not supported API.
//
// They differ from those of Go and Perl in which match is chosen. Of those that start first it is the longest, or the shortest
// if the expression's first quantifier is reluctant; groups.go has the rules for groups. Words are Unicode's, and a search
// can be interrupted. Back references, lookahead and lookbehind are refused.
//
// Nothing backtracks. A pattern becomes a tree (syntax.go), a tree a program (program.go), and a program a deterministic
// automaton (automaton.go). One scan from the end of the text marks where matches start, and one from a start finds its end.
package regex

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// maxCachedBytes is the room for an expression's states. When it is full they are forgotten, and built again as needed.
	maxCachedBytes = 2 << 20
	// entryBytes is about what an entry of a map takes.
	entryBytes = 64
	// maxInstructions bounds the programs of an expression and of its parts together.
	maxInstructions = 4 * MaxSize
	// maxSignatureBytes bounds the alphabet, and with it the time to sort ASCII into it.
	maxSignatureBytes = 16 << 20
	// Work is counted in bytes scanned. Between two looks at whether to stop lies a millisecond or so.
	workPerLook, instructionCost = 1 << 18, 8
)

// Options are the flags of an expression.
type Options struct{ IgnoreCase, DotStopsAtLine, AnchorsAtLines, Literal, Expanded bool }

// Set applies PostgreSQL's letters for flags.
func (o *Options) Set(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'i', 'c':
			o.IgnoreCase = flag == 'i'
		case 'x', 't':
			o.Expanded = flag == 'x'
		case 'q':
			o.Literal = true
		case 'n', 'm', 'p', 'w', 's':
			o.DotStopsAtLine, o.AnchorsAtLines = flag != 'w' && flag != 's', flag != 'p' && flag != 's'
		case 'b', 'e':
			return sqlerr.Unsupported("the basic or extended syntax of regular expressions")
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

// Regexp is a compiled expression. It learns from the texts that it sees, so it belongs to one goroutine.
type Regexp struct {
	root *part
	// endsAnywhere matches the texts that end with a match, and startsAnywhere those that start with one.
	endsAnywhere, startsAnywhere *part
	anchored                     bool   // a match can start only where the text does
	required                     string // what every match holds
	alphabet                     alphabet
	columns                      int // of an automaton's table

	automata             []*automaton
	instructions, cached int

	interrupt func() error
	work      int
	err       error

	// The search under way.
	text             string
	match            []int
	starts, places   placeSet
	pending, threads []int32
	key              []byte
}

// Compile reads a pattern. A long search calls interrupt now and then, and gives up if that returns an error.
func Compile(pattern string, options Options, interrupt func() error) (*Regexp, error) {
	re := &Regexp{interrupt: interrupt, alphabet: alphabet{literals: map[rune]int{}}}
	p := parser{Options: options, rest: pattern, alphabet: &re.alphabet}
	tree := p.pattern()
	anything := newRepeat(p.characters(characterSet{negated: true}), 0, unbounded, 0)
	if tree.size > MaxSize || re.alphabet.weight()*utf8.RuneSelf > maxSignatureBytes {
		p.fail(ErrTooComplex)
	}
	if p.err != nil {
		return nil, p.err
	}
	re.alphabet.sortASCII()
	re.columns = (len(re.alphabet.signatures) + int(flags)) &^ int(flags)
	re.root, re.match = divide(tree), make([]int, 2*(p.groups+1))
	re.endsAnywhere = &part{expr: newNode(opSequence, anything, tree)}
	re.startsAnywhere = &part{expr: newNode(opSequence, tree, anything)}
	re.anchored, re.required = isAnchored(tree), re.requiredText(tree)
	return re, nil
}

func isAnchored(n *node) bool {
	if n.op == opSequence || n.op == opGroup {
		return len(n.subs) > 0 && isAnchored(n.subs[0])
	}
	return n.op == opAssert && n.assertion == textStart
}

// requiredText returns the longest run of plain characters at the top of an expression.
// Looking for it is much faster than a scan, and rules out most lines of a log.
func (re *Regexp) requiredText(tree *node) string {
	if tree.op != opSequence {
		return ""
	}
	var longest, run []byte
	for _, item := range tree.subs {
		c, plain := rune(0), false
		if item.op == opCharacter {
			c, plain = re.alphabet.sets[item.set].only()
		}
		if !plain {
			run = nil
			continue
		}
		run = utf8.AppendRune(run, c)
		if len(run) > len(longest) {
			longest = run
		}
	}
	return string(longest)
}

// Groups returns the number of groups that capture.
func (re *Regexp) Groups() int { return len(re.match)/2 - 1 }

// Err returns what ended the last search early, if anything did. The search's results then mean nothing.
func (re *Regexp) Err() error { return re.err }

// Matches reports whether any part of a text matches.
func (re *Regexp) Matches(text string) (found bool) {
	re.text, re.err = text, nil
	if !strings.Contains(text, re.required) {
		return false
	}
	searched := re.endsAnywhere
	if re.anchored {
		searched = re.root
	}
	re.forward(searched).scan(0, len(text), func(int) bool {
		found = true
		return false
	})
	return found
}

// All yields the bounds of each match that starts at or after a byte. An empty match may follow another directly.
func (re *Regexp) All(text string, from int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		re.findStarts(text, from)
		for start := re.starts.next(from); start >= 0 && re.err == nil; {
			end := re.endOfMatch(start)
			if end < 0 || !yield(start, end) {
				return
			}
			start = re.starts.next(max(end, start+1))
		}
	}
}

func (re *Regexp) findStarts(text string, from int) {
	re.text, re.err = text, nil
	re.starts.reset(from)
	switch {
	case from > len(text) || !strings.Contains(text[from:], re.required):
	case !re.anchored:
		re.markStarts(&re.starts, re.backward(re.startsAnywhere), from, len(text))
	case from == 0:
		re.starts.add(0)
	}
}

// markStarts sets places to those, from from on, where a match that ends at to can start.
func (re *Regexp) markStarts(places *placeSet, backward *automaton, from, to int) {
	places.reset(from)
	backward.scan(to, from, func(place int) bool {
		places.add(place)
		return true
	})
}

func (re *Regexp) endOfMatch(start int) int {
	end, reluctant := -1, re.root.traits&shorter != 0
	re.forward(re.root).scan(start, len(re.text), func(place int) bool {
		end = place
		return !reluctant
	})
	return end
}

// Captures returns the bounds of a match that All has just yielded, and then those of each group, or -1 twice for one
// that took no part. They are valid until the next call.
func (re *Regexp) Captures(start, end int) []int {
	for i := range re.match {
		re.match[i] = -1
	}
	re.match[0], re.match[1] = start, end
	re.capture(re.root, start, end)
	return re.match
}

func (re *Regexp) spend(work int) {
	re.work += work
	if re.work > workPerLook {
		re.look()
	}
}

func (re *Regexp) look() {
	re.work = 0
	if re.err == nil {
		re.err = re.interrupt()
	}
}

func (re *Regexp) forward(p *part) *automaton {
	if p.forward == nil {
		p.forward = re.newAutomaton(p.expr, false)
	}
	return p.forward
}

func (re *Regexp) backward(p *part) *automaton {
	if p.backward == nil {
		p.backward = re.newAutomaton(p.expr, true)
	}
	return p.backward
}

func (re *Regexp) newAutomaton(expr *node, backward bool) *automaton {
	a := &automaton{re: re, program: newProgram(expr, backward)}
	a.visited = make([]uint32, len(a.code))
	a.forgetStates()
	re.automata, re.instructions = append(re.automata, a), re.instructions+len(a.code)
	re.spend(instructionCost * len(a.code))
	if re.instructions > maxInstructions {
		re.err = ErrTooComplex
	}
	return a
}

func (re *Regexp) forgetStates() {
	for _, a := range re.automata {
		a.forgetStates()
	}
	re.cached = 0
}
