package rpr

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Spec is what a program is compiled from.
type Spec struct {
	Pattern   *Pattern
	Variables []VariableSpec
	Skip      Skip
	Seek      bool // a row without a match of its own takes the next one in its frame
	Timeouts  bool // a row without a match reports a partial match that reaches its limit
	// Labelled is set if a condition reads the labels of earlier rows.
	Labelled bool
	// FrameReach is how far back a condition looks for the start of the frame, or zero if none does.
	FrameReach int
	// MeasuresAhead is how many rows past its last a match must see before it is reported.
	MeasuresAhead int
	Off           Shortcut
}

// VariableSpec tells what a variable's condition depends on.
type VariableSpec struct {
	// Reads and Writes are the parts of the history that the condition reads, and those that the variable's rows change.
	// The History gives the bits their meaning; the highest may stand for several parts.
	// No Reads promises that the condition depends on the row alone.
	Reads, Writes uint64
	// Overwrites is those of Writes that then depend on nothing but the variable's latest row.
	Overwrites uint64
	// Conjuncts holds the Reads of each conjunct that reads the history.
	Conjuncts []uint64
	// Narrow is set if few rows can be expected to pass the test, as with an equality.
	Narrow bool
	// Ahead is how many rows past the one under test the condition reads.
	Ahead int
}

// sharedBit is the bit of Reads and Writes that may stand for several parts.
const sharedBit = 1 << 63

// Shortcut is a set of the matcher's shortcuts.
type Shortcut uint8

// The shortcuts. The package comment describes them.
const (
	Guards Shortcut = 1 << iota
	Runs
	Memos
	Chains
	Sweeps
	Sieves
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
	// Steps lists the variables, with their own quantifiers, and the anchors, as they are written.
	Steps []*Pattern

	root          *node
	leaves        []*node      // the variables as they are written, and then the choices
	runs          []*Run       // by ID: the variables, and then the choices
	required      [][]Variable // sets of which every match has a row
	sieves        []sievePlan
	longest       int
	farthestAhead int // of any condition
}

// node is a part of the pattern, with what the search needs to know of it.
// A variable with its own quantifier is one leaf, with Op Row.
type node struct {
	op        Op
	items     []*node
	min, max  int
	reluctant bool

	step      int // place in Program.Steps
	variable  Variable
	leaf      int      // place in Program.leaves
	conjuncts []uint64 // as in VariableSpec
	excluded  bool
	skipTo    SkipKind // ToFirst or ToLast if the variable is a target of the skip

	// choice is another form of a loop over single rows, such as (A | B)+: one leaf, whose items are the alternatives.
	choice *node
	// gapped is another form of such a loop with tests, in which one alternative is a run.
	gapped *node
	// gapIn is, for the leaves of that form, the choice. It is set only if the run is the last alternative.
	gapIn *node

	below         []*node // the leaves
	reads, writes uint64  // of the leaves
	nullable      bool    // may match no rows
	rigid         bool    // has at most one way of matching at any row
	emptyLast     bool    // can match no rows anywhere, and prefers every other way
}

// Compile prepares a pattern for matching, in time that does not depend on its bounds.
func Compile(spec Spec) (*Program, error) {
	p := &Program{Spec: spec, longest: spec.Pattern.longest()}
	if enders := union(spec.Pattern.Enders(), nil); len(enders) > 1 && !spec.Pattern.MatchesEmpty() {
		p.required = append(p.required, enders)
	}
	for v, variable := range spec.Variables {
		p.runs = append(p.runs, &Run{ID: v, Variables: []Variable{Variable(v)}})
		p.farthestAhead = max(p.farthestAhead, variable.Ahead)
		if spec.Pattern.alwaysTakes(p.setOf(v)) {
			p.required = append(p.required, p.runs[v].Variables)
		}
	}
	root, err := p.compile(spec.Pattern, false)
	if err != nil {
		return nil, err
	}
	p.root = root
	p.addChoices(root)
	if p.uses(Sieves) {
		p.sieves = p.planSieves()
	}
	return p, nil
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
		n.step = len(p.Steps)
		p.Steps = append(p.Steps, pattern)
	}
	if n.op == Row {
		p.makeLeaf(n, pattern.Variable, excluded)
	}
	for _, item := range pattern.Items {
		compiled, err := p.compile(item, excluded)
		if err != nil {
			return nil, err
		}
		n.add(compiled)
	}
	n.below = slices.Clone(p.leaves[firstLeaf:])
	n = n.simplified()
	if n.op == Row && pattern.Op == Repeat {
		p.Steps[n.step] = pattern
	}
	n.classify()
	if n.hasFewOrders() {
		p.leaves = p.leaves[:firstLeaf]
		n = p.spellOrders(n)
	}
	return n, nil
}

func (p *Program) makeLeaf(n *node, v Variable, excluded bool) {
	n.variable, n.excluded = v, excluded
	n.min, n.max = 1, 1
	n.reads, n.writes = p.Variables[v].Reads, p.Variables[v].Writes
	n.conjuncts = p.Variables[v].Conjuncts
	if p.Skip.Target != nil && p.Skip.Target[v] {
		n.skipTo = p.Skip.Kind
	}
	p.addLeaf(n)
}

func (p *Program) addLeaf(n *node) {
	n.leaf = len(p.leaves)
	p.leaves = append(p.leaves, n)
}

func (n *node) add(item *node) {
	n.reads |= item.reads
	n.writes |= item.writes
	if n.op == item.op && (n.op == Sequence || n.op == Alternation) {
		n.items = append(n.items, item.items...)
	} else {
		n.items = append(n.items, item)
	}
}

func (n *node) simplified() *node {
	if n.op != Repeat {
		return n
	}
	body := n.items[0]
	switch {
	case body.isSingleRow():
		body.min, body.max, body.reluctant = n.min, n.max, n.reluctant
		return body
	case len(n.below) == 0 && n.min == 0:
		return &node{op: Empty}
	case len(n.below) == 0:
		return body
	}
	return n
}

func (n *node) isSingleRow() bool { return n.op == Row && n.min == 1 && n.max == 1 }

func all(items []*node, holds func(*node) bool) bool {
	return !slices.ContainsFunc(items, func(item *node) bool { return !holds(item) })
}

func (n *node) classify() {
	nullable := func(item *node) bool { return item.nullable }
	solid := func(item *node) bool { return !item.nullable }
	emptyLast := func(item *node) bool { return item.emptyLast }

	switch n.op {
	case Empty, Start, End:
		n.nullable, n.rigid, n.emptyLast = true, true, n.op == Empty
	case Row:
		n.nullable, n.rigid, n.emptyLast = n.min == 0, n.min == n.max, n.min == 0 && !n.reluctant
	case Sequence:
		n.nullable, n.rigid, n.emptyLast = all(n.items, nullable), n.hasRigidItems(), all(n.items, emptyLast)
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

func (n *node) hasRigidItems() bool { return all(n.items, func(item *node) bool { return item.rigid }) }

func (p *Program) setOf(v int) Set {
	set := make(Set, len(p.Variables))
	set[v] = true
	return set
}

// overlaps reports whether an attempt may begin inside an earlier match.
func (p *Program) overlaps() bool { return p.Skip.Kind != PastLastRow }

func (p *Program) uses(shortcut Shortcut) bool { return p.Off&shortcut == 0 }

// alike reports whether no test can tell the rows of two variables apart.
func (p *Program) alike(a, b Variable) bool {
	writes := p.Variables[a].Writes
	return !p.Labelled && writes == p.Variables[b].Writes && writes&sharedBit == 0
}
