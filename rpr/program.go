package rpr

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Spec is what a program is compiled from.
type Spec struct {
	Pattern *Pattern
	// Reads has an entry for each variable: the parts of the history that its condition reads.
	// The History gives the bits their meaning. Zero promises that the condition depends on the row alone.
	Reads    []uint64
	Skip     Skip
	Seek     bool // a row without a match of its own takes the next one in its frame
	Timeouts bool // a row without a match reports a partial match that reaches its limit
	// FrameReach is how far back a condition looks for the start of the frame, or zero if none does.
	FrameReach int
	Off        Shortcut
}

// Shortcut is a set of the matcher's shortcuts.
type Shortcut uint8

// The shortcuts. The package comment describes them.
const (
	Guards Shortcut = 1 << iota
	Runs
	Memos
	Chains
)

// SkipKind tells where the search resumes after a match.
type SkipKind uint8

// The options of AFTER MATCH SKIP.
const (
	PastLastRow SkipKind = iota
	ToNextRow
	ToFirst
	ToLast
)

// Skip is the AFTER MATCH SKIP clause.
type Skip struct {
	Kind   SkipKind
	Target Set // for ToFirst and ToLast
}

// Set tells for each variable whether it is a member.
type Set []bool

// MaxPermuted is the most arguments of PERMUTE, since a state holds each in a byte.
const MaxPermuted = 255

// Program is a compiled pattern. It never changes, so matchers may share it.
type Program struct {
	Spec
	root    *node
	leaves  []*node // in the order in which they are written
	enders  []Variable
	longest int
	// Steps lists the variables, with their own quantifiers, and the anchors, as they are written.
	Steps []*Pattern
}

// node is a part of the pattern, with what the search needs to know of it.
// A variable with its own quantifier is one leaf, with Op Row.
type node struct {
	op        Op
	items     []*node
	min, max  int
	reluctant bool

	step     int // place in Program.Steps
	variable Variable
	leaf     int // place in Program.leaves
	excluded bool
	skipTo   SkipKind // ToFirst or ToLast if the variable is a target of the skip

	below     []*node // the leaves
	reads     uint64  // of the leaves
	nullable  bool    // may match no rows
	rigid     bool    // has at most one way of matching at any row
	emptyLast bool    // can match no rows anywhere, and prefers every other way
}

// Compile prepares a pattern for matching, in time that does not depend on its bounds.
func Compile(spec Spec) (*Program, error) {
	p := &Program{Spec: spec, enders: slices.Compact(slices.Sorted(slices.Values(spec.Pattern.Enders()))), longest: spec.Pattern.longest()}
	root, err := p.compile(spec.Pattern, false)
	p.root = root
	return p, err
}

func (p *Program) compile(pattern *Pattern, excluded bool) (*node, error) {
	if pattern.Op == Exclude {
		return p.compile(pattern.Items[0], true)
	}
	if pattern.Op == Permute && len(pattern.Items) > MaxPermuted {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "PERMUTE can have at most %d arguments", MaxPermuted)
	}
	n := &node{op: pattern.Op, min: pattern.Min, max: pattern.Max, reluctant: pattern.Reluctant}
	firstLeaf := len(p.leaves)
	if n.op == Row || n.op == Start || n.op == End {
		n.step, p.Steps = len(p.Steps), append(p.Steps, pattern)
	}
	if n.op == Row {
		n.variable, n.leaf, n.excluded, n.min, n.max = pattern.Variable, firstLeaf, excluded, 1, 1
		n.reads = p.Reads[n.variable]
		if p.Skip.Target != nil && p.Skip.Target[n.variable] {
			n.skipTo = p.Skip.Kind
		}
		p.leaves = append(p.leaves, n)
	}
	for _, item := range pattern.Items {
		compiled, err := p.compile(item, excluded)
		if err != nil {
			return nil, err
		}
		n.reads |= compiled.reads
		if n.op == Sequence && compiled.op == Sequence {
			n.items = append(n.items, compiled.items...)
		} else {
			n.items = append(n.items, compiled)
		}
	}
	n.below = slices.Clip(p.leaves[firstLeaf:])
	if n = n.simplified(); n.op == Row && pattern.Op == Repeat {
		p.Steps[n.step] = pattern
	}
	n.classify()
	return n, nil
}

func (n *node) simplified() *node {
	if n.op != Repeat {
		return n
	}
	body := n.items[0]
	switch {
	case body.op == Row && body.min == 1 && body.max == 1:
		body.min, body.max, body.reluctant = n.min, n.max, n.reluctant
		return body
	case len(n.below) == 0 && n.min == 0:
		return &node{op: Empty}
	case len(n.below) == 0:
		return body
	}
	return n
}

func (n *node) classify() {
	all := func(items []*node, holds func(*node) bool) bool {
		return !slices.ContainsFunc(items, func(item *node) bool { return !holds(item) })
	}
	nullable := func(item *node) bool { return item.nullable }
	solid := func(item *node) bool { return !item.nullable }
	rigid := func(item *node) bool { return item.rigid }
	emptyLast := func(item *node) bool { return item.emptyLast }

	switch n.op {
	case Empty, Start, End:
		n.nullable, n.rigid, n.emptyLast = true, true, n.op == Empty
	case Row:
		n.nullable, n.rigid, n.emptyLast = n.min == 0, n.min == n.max, n.min == 0 && !n.reluctant
	case Sequence:
		n.nullable, n.rigid, n.emptyLast = all(n.items, nullable), all(n.items, rigid), all(n.items, emptyLast)
	case Alternation:
		last := len(n.items) - 1
		n.nullable, n.emptyLast = !all(n.items, solid), n.items[last].emptyLast && all(n.items[:last], solid)
	case Permute:
		n.nullable = all(n.items, nullable)
	case Repeat:
		body := n.items[0]
		n.nullable, n.rigid = n.min == 0 || body.nullable, n.min == n.max && body.rigid
		n.emptyLast = !n.reluctant && (body.emptyLast || n.min == 0 && !body.nullable)
	}
}

// overlaps reports whether an attempt may begin inside an earlier match.
func (p *Program) overlaps() bool { return p.Skip.Kind != PastLastRow }

func (p *Program) uses(shortcut Shortcut) bool { return p.Off&shortcut == 0 }
