package rpr

import (
	"slices"
	"unsafe"
)

// stateID is a place in automaton.states.
type stateID int32

// matched is the state in which nothing remains to be matched.
const matched stateID = 0

// remainder is what remains to be matched: the rest of one node, and then another remainder.
// Loop counters live here, so no loop is ever unrolled, and only the states that a search reaches exist.
type remainder struct {
	node *node // nil for the whole pattern
	then stateID
	// count is the next item of a sequence; the iterations of a loop, the one just ended included;
	// or how many of a permutation's pending items have their places fixed.
	count   int32
	pending string // the items of a permutation still to be matched, a byte each
	idle    bool   // the loop's iteration has taken no row
	placing bool   // the permutation's order is still being chosen
}

type state struct {
	remainder
	firstEdge int32 // of its ways on, which are consecutive; zero until they are built
	endEdge   int32
	afterRow  stateID // the same state once a row has been taken: no iteration is idle
	reads     uint64  // the parts of the history that the rest of the pattern may read
	stateMemo
}

type edgeKind uint8

const (
	takeRow edgeKind = iota
	takeRun
	accept
	jump
	jumpAtStart
	jumpAtEnd
	jumpIfViable // only if a search from probe could succeed
	skipToProbe  // the first edge of a placing state, for searches that only ask whether there is a match
)

// edge is one way on from a state. A state's edges are in the order of preference.
type edge struct {
	kind        edgeKind
	last        bool
	reluctant   bool
	leaf        *node
	step        int32
	variable    Variable // or a choice
	min, max    int32
	owner, next stateID
	probe       stateID
	lastLength  int32         // about how many rows its recent reluctant runs took
	distant     []distantStep // nil until distantSteps has been asked
	followers   []*edge       // nil until followersOf has been asked
}

// form tells which shortcuts an automaton's edges take.
type form struct {
	runs    bool       // a quantified variable is one edge, not a loop of single rows
	choices []Variable // so are these
	// sharesEndings keeps a choice a loop where no test follows, so that overlapping matches can share its segments.
	sharesEndings bool
}

// automaton is the part of a pattern's state graph that searches have reached so far.
type automaton struct {
	root   *node
	form   form
	start  stateID
	states []state
	edges  []*edge
	ids    map[remainder]stateID
}

func newAutomaton(root *node, shape form) automaton {
	a := automaton{
		root: root, form: shape, ids: map[remainder]stateID{},
		states: []state{matched: {firstEdge: 1, endEdge: 2}},
		edges:  []*edge{1: {kind: accept, last: true}},
	}
	a.start = a.intern(remainder{then: matched})
	return a
}

func (a *automaton) footprint() int64 {
	const stateBytes = unsafe.Sizeof(state{}) + 2*unsafe.Sizeof(remainder{})
	return int64(cap(a.states))*int64(stateBytes) + int64(cap(a.edges))*int64(unsafe.Sizeof(edge{}))
}

func (a *automaton) intern(r remainder) stateID {
	if id, known := a.ids[r]; known {
		return id
	}
	busy := r
	busy.idle, busy.then = false, a.states[r.then].afterRow
	afterRow := stateID(len(a.states))
	if busy != r {
		afterRow = a.intern(busy)
	}
	id := stateID(len(a.states))
	a.states = append(a.states, state{remainder: r, afterRow: afterRow, reads: a.ownReads(r) | a.states[r.then].reads})
	a.ids[r] = id
	return id
}

func (a *automaton) ownReads(r remainder) (reads uint64) {
	switch {
	case r.node == nil:
		return a.root.reads
	case r.node.reads == 0:
	case r.node.op == Sequence:
		for _, item := range r.node.items[r.count:] {
			reads |= item.reads
		}
	case r.node.op == Permute:
		for _, item := range []byte(r.pending) {
			reads |= r.node.items[item].reads
		}
	case int(r.count) < r.node.max:
		return r.node.reads
	}
	return reads
}

// firstEdge returns the place of a state's preferred edge.
func (a *automaton) firstEdge(id stateID) int32 {
	if a.states[id].firstEdge == 0 {
		a.expand(id)
	}
	return a.states[id].firstEdge
}

func (a *automaton) edgesOf(id stateID) []*edge {
	first := a.firstEdge(id)
	return a.edges[first:a.states[id].endEdge]
}

// expand builds the edges of a state.
func (a *automaton) expand(id stateID) {
	first := len(a.edges)
	a.resume(a.states[id].remainder)
	for i := first; i < len(a.edges); i++ {
		a.edges[i].owner = id
	}
	a.edges[len(a.edges)-1].last = true
	a.states[id].firstEdge, a.states[id].endEdge = int32(first), int32(len(a.edges))
}

func (a *automaton) resume(r remainder) {
	switch n := r.node; {
	case n == nil:
		a.enter(a.root, r.then)
	case n.op == Sequence:
		a.enterItem(n, int(r.count), r.then)
	case n.op == Permute && r.placing:
		a.placeNext(r)
	case n.op == Permute:
		a.enterPending(r)
	case r.idle && (int(r.count) >= n.min || n.items[0].emptyLast):
		// An iteration that takes no row ends the loop. Below the minimum the loop goes on, but if the body
		// has just tried all its other ways in vain, they would fail again, and only empty iterations remain.
		a.jump(r.then)
	default:
		a.loop(n, int(r.count), r.then)
	}
}

// enter adds the edges that begin to match n.
func (a *automaton) enter(n *node, then stateID) {
	switch n.op {
	case Empty:
		a.jump(then)
	case Start:
		a.edges = append(a.edges, &edge{kind: jumpAtStart, step: int32(n.step), next: then})
	case End:
		a.edges = append(a.edges, &edge{kind: jumpAtEnd, step: int32(n.step), next: then})
	case Sequence:
		a.enterItem(n, 0, then)
	case Alternation:
		for _, item := range n.items {
			a.enter(item, then)
		}
	case Permute:
		a.enterPermutation(n, then)
	case Repeat:
		a.enterLoop(n, then)
	case Row:
		a.enterLeaf(n, then)
	}
}

func (a *automaton) enterLoop(n *node, then stateID) {
	switch {
	case a.runsAsChoice(n, then):
		a.enterLeaf(n.choice, then)
	case a.form.runs && n.gapped != nil:
		a.enter(n.gapped, then)
	default:
		a.loop(n, 0, then)
	}
}

func (a *automaton) runsAsChoice(loop *node, then stateID) bool {
	return loop.choice != nil && slices.Contains(a.form.choices, loop.choice.variable) &&
		(!a.form.sharesEndings || a.states[then].reads != 0)
}

func (a *automaton) jump(next stateID) {
	a.edges = append(a.edges, &edge{kind: jump, next: next})
}

func (a *automaton) take(leaf *node, least, most int, then stateID) {
	kind := takeRun
	if least == 1 && most == 1 {
		kind = takeRow
	}
	a.edges = append(a.edges, &edge{
		kind: kind, leaf: leaf, step: int32(leaf.step), variable: leaf.variable, reluctant: leaf.reluctant,
		min: int32(least), max: int32(most), next: a.states[then].afterRow,
	})
}

func (a *automaton) enterLeaf(n *node, then stateID) {
	switch {
	case !a.form.runs && !n.isSingleRow():
		a.loop(n, 0, then)
	case n.min > 0 || a.states[then].afterRow == then:
		a.take(n, n.min, n.max, then)
	case n.reluctant:
		// Taking no row leaves an enclosing iteration idle, so it leads to a state of its own.
		a.jump(then)
		a.take(n, 1, n.max, then)
	default:
		a.take(n, 1, n.max, then)
		a.jump(then)
	}
}

func (a *automaton) enterItem(sequence *node, index int, then stateID) {
	if index+1 < len(sequence.items) {
		then = a.intern(remainder{node: sequence, count: int32(index + 1), then: then})
	}
	a.enter(sequence.items[index], then)
}

// loop adds the choices of a loop that has made done iterations.
func (a *automaton) loop(n *node, done int, then stateID) {
	mayLeave := done >= n.min
	if mayLeave && n.reluctant {
		a.jump(then)
	}
	if done < n.max {
		count := done + 1
		if n.max == Unbounded {
			count = min(count, n.min) // further iterations make no difference
		}
		again := remainder{node: n, count: int32(count), then: then}
		if n.op == Row {
			a.take(n, 1, 1, a.intern(again))
		} else {
			again.idle = n.items[0].nullable
			a.enter(n.items[0], a.intern(again))
		}
	}
	if mayLeave && !n.reluctant {
		a.jump(then)
	}
}

// enterPermutation begins a PERMUTE without listing its orders, which may be too many.
//
// Choosing each next item as the search goes needs a state for each subset, not for each order, and finds the same
// matches. But it ranks the ways of an earlier item above the order of the later ones, where the standard exhausts
// one order before the next. That makes no difference if items have one way each. Otherwise the order is fixed first,
// place by place, and choosing as one goes serves to probe whether any order with those first places can succeed.
func (a *automaton) enterPermutation(n *node, then stateID) {
	pending := make([]byte, len(n.items))
	for i := range pending {
		pending[i] = byte(i)
	}
	a.jump(a.intern(remainder{node: n, pending: string(pending), placing: !n.hasRigidItems(), then: then}))
}

func (a *automaton) placeNext(r remainder) {
	free := r
	free.placing = false
	if int(r.count) >= len(r.pending)-1 {
		a.enterPending(free)
		return
	}
	a.edges = append(a.edges, &edge{kind: skipToProbe, next: a.intern(free)})
	placed, rest := r.pending[:r.count], r.pending[r.count:]
	for i := range len(rest) {
		next := r
		next.pending, next.count = placed+rest[i:i+1]+rest[:i]+rest[i+1:], r.count+1
		probe := next
		probe.placing = false
		a.edges = append(a.edges, &edge{kind: jumpIfViable, probe: a.intern(probe), next: a.intern(next)})
	}
}

func (a *automaton) enterPending(r remainder) {
	choices := len(r.pending)
	if r.count > 0 {
		choices = 1
	}
	for i := range choices {
		then := r.then
		if rest := r.pending[:i] + r.pending[i+1:]; rest != "" {
			then = a.intern(remainder{node: r.node, pending: rest, count: max(r.count-1, 0), then: r.then})
		}
		a.enter(r.node.items[r.pending[i]], then)
	}
}
