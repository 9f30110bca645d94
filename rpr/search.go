package rpr

import (
	"errors"
	"math"
	"unsafe"
)

// The search walks the automaton depth first, and takes each state's edges in the order of preference. Its stack is
// the path so far, so the first time that it reaches the final state, the stack is the match.
// On its own that takes exponential time at worst. Where the rest of the pattern reads no history, the memo
// lets it visit each state at each row once.

// outcome is how a search ends. Of failed and undecided, the greater is the more cautious.
type outcome uint8

const (
	failed outcome = iota
	succeeded
	undecided // it needs a row that has not come
)

// frame is a choice on the current path: an edge taken from one position to another.
type frame struct {
	edge     int32
	from, to int32
	bound    int32 // for a run, the last position worth trying: the least if greedy, else the greatest
}

// search finds the preferred path through an automaton.
type search struct {
	*worker
	graph automaton
	memo  memo
	exits []bitmap // for each leaf, the guard of the positions after an edge
	// partial makes a path that reaches the limit the goal, in place of a whole match.
	partial bool

	goal  int // for a partial search the limit, else noGoal
	stack []frame
	tail  path // what follows the stack, after a success

	sure   bool // what the History said of its last answer
	passed passedRow

	fuel   int // steps until the next poll
	credit int // steps left in this search's turn
}

const noGoal = math.MaxInt32

// worker is what a matcher's searches share.
type worker struct {
	program *Program
	host    Host
	rows    rows

	attempt   Attempt
	truncated bool // the attempt's partition has rows before the block
	open      bool // it may get more rows
	limit     int  // the attempt may take no row from here on
	growing   bool // the limit moves on if more rows come

	searches []*search
	sieves   []*sieve // none until the search has proved slow in this block
	tracer   *tracer
	question Question
	key      []byte
	found    Matches
	steps    int64 // of all searches, up to their last polls
}

// pollSteps keeps the time between polls far below what a person would notice.
const pollSteps = 4096

var (
	// errOutOfCredit ends a turn of the search. The engine makes the attempt again in another way.
	errOutOfCredit = errors.New("out of credit")
	// errUndecided ends an attempt that needs a row which has not come.
	errUndecided = errors.New("undecided")
)

// spend counts steps, and polls when enough have been made.
func (s *search) spend(steps int) error {
	s.fuel -= steps
	if s.fuel >= 0 {
		return nil
	}
	return s.refuel()
}

func (s *search) refuel() error {
	spent := pollSteps - s.fuel
	s.credit -= spent
	s.steps += int64(spent)
	s.fuel = pollSteps
	if err := s.poll(); err != nil {
		return err
	}
	if s.credit < 0 {
		return errOutOfCredit
	}
	return nil
}

func (w *worker) poll() error {
	bytes := w.rows.slab.footprint() + w.found.footprint()
	for _, s := range w.searches {
		bytes += s.graph.footprint() + s.memo.footprint() + int64(cap(s.stack))*int64(unsafe.Sizeof(frame{}))
	}
	for _, s := range w.sieves {
		bytes += s.footprint()
	}
	if w.tracer != nil {
		bytes += w.tracer.footprint()
	}
	return w.host.Poll(bytes)
}

// pollAt polls now and then in a long loop whose steps are numbered.
func (w *worker) pollAt(step int) error {
	if step%pollSteps != pollSteps-1 {
		return nil
	}
	return w.poll()
}

// try makes the worker's current attempt.
func (s *search) try() (outcome, error) {
	s.beginAttempt()
	s.goal, s.stack, s.passed = noGoal, s.stack[:0], passedRow{}
	if s.partial {
		s.goal = s.limit
	}
	if s.rows.strongest != Plain {
		s.host.History.Begin(&s.attempt)
	}
	result, err := s.run(s.graph.start, s.attempt.Start, false)
	if err != nil && errors.Is(err, errUndecided) {
		return undecided, nil
	}
	return result, err
}

// run searches from a state at a position, and leaves the path that it finds on the stack.
// A probe asks only whether there is a path.
func (s *search) run(id stateID, row int, probe bool) (outcome, error) {
	base := len(s.stack)
	for {
		if err := s.spend(1); err != nil {
			return failed, err
		}
		if row == s.goal || id == matched && !s.partial {
			s.tail = path{}
			return succeeded, nil
		}
		remembered, known := failed, false
		if s.graph.states[id].epoch == s.memo.epoch {
			remembered, known = s.recall(id, row, probe)
		}
		if remembered == succeeded {
			return succeeded, nil
		}
		moved, err := false, error(nil)
		if !known {
			moved, err = s.advance(s.graph.firstEdge(id), row, probe)
		}
		for !moved && err == nil && len(s.stack) > base {
			moved, err = s.backtrack(probe)
		}
		if !moved || err != nil {
			return failed, err
		}
		top := &s.stack[len(s.stack)-1]
		id, row = s.graph.edges[top.edge].next, int(top.to)
	}
}

// advance pushes the first edge from index on that can be taken at row. If there is none, its state has failed.
func (s *search) advance(index int32, row int, probe bool) (moved bool, err error) {
	for ; ; index++ {
		next := grown(&s.stack)
		next.edge, next.from, next.to = index, int32(row), int32(row)
		e := s.graph.edges[index]
		switch e.kind {
		case takeRow:
			moved, err = s.takeOne(e, next)
		case takeRun:
			moved, err = s.beginRun(e, next)
		case jump:
			moved = true
		case jumpAtStart, jumpAtEnd:
			moved = s.atAnchor(e.kind, row)
			if moved && e.kind == jumpAtEnd && s.open {
				err = errUndecided
			}
		case skipToProbe:
			moved = probe
		case jumpIfViable:
			if !probe {
				moved, err = s.viable(e.probe, row)
			}
		}
		if moved || err != nil {
			return moved, err
		}
		s.stack = s.stack[:len(s.stack)-1]
		if e.last {
			s.rememberFailure(e.owner, row)
			return false, nil
		}
	}
}

func (w *worker) atAnchor(kind edgeKind, row int) bool {
	if kind == jumpAtEnd {
		return row == w.attempt.PartitionEnd
	}
	return row == w.attempt.PartitionStart && !w.truncated
}

// backtrack replaces the top of the stack by the next choice of the same state, or pops it.
func (s *search) backtrack(probe bool) (moved bool, err error) {
	top := &s.stack[len(s.stack)-1]
	index, row := top.edge, int(top.from)
	e := s.graph.edges[index]
	s.passed = passedRow{}
	if e.kind == takeRun {
		moved, err = s.resizeRun(e, top)
		if moved || err != nil {
			return moved, err
		}
	}
	s.stack = s.stack[:len(s.stack)-1]
	s.rewind(row)
	if e.last {
		s.rememberFailure(e.owner, row)
		return false, nil
	}
	return s.advance(index+1, row, probe)
}

// viable reports whether a search from a state at a position might succeed.
func (s *search) viable(id stateID, row int) (bool, error) {
	base := len(s.stack)
	result, err := s.run(id, row, true)
	if result == succeeded {
		err = s.rememberViable(s.stack[base:])
	}
	s.stack, s.passed = s.stack[:base], passedRow{}
	s.rewind(row)
	// A probe tests rows out of turn. If the search proper gets to a test that fails or must wait, it will say so itself.
	_, ofTest := errors.AsType[TestError](err)
	if ofTest || errors.Is(err, errUndecided) {
		return true, nil
	}
	return result != failed, err
}

func (w *worker) rewind(row int) {
	if w.rows.strongest != Plain {
		w.host.History.Rewind(row)
	}
}

// collect turns the stack of a successful search into segments.
func (s *search) collect() (path, error) {
	share := s.memo.overlapping && s.program.uses(Memos) && (s.memo.keyed || len(s.stack) > maxUnsharedFrames)
	result := s.tail
	s.found.Shared = s.found.Shared || result.head != 0
	for i := len(s.stack) - 1; i >= 0; i-- {
		f := &s.stack[i]
		e := s.graph.edges[f.edge]
		switch {
		case f.to == f.from:
		case e.leaf.items == nil:
			result = s.found.prepend(e.leaf, f.from, f.to, result)
		default:
			result = s.prependChoice(e.leaf, f.from, f.to, result)
		}
		if share {
			s.rememberSuccess(e.owner, int(f.from), result)
		}
		if err := s.pollAt(i); err != nil {
			return path{}, err
		}
	}
	return result, nil
}

// prependChoice works out the labels of the rows that a choice took.
func (s *search) prependChoice(choice *node, from, to int32, rest path) path {
	s.fuel -= int(to - from)
	leaf := s.rows.alternativeAt(choice, int(to-1))
	for row := to - 1; row > from; row-- {
		if before := s.rows.alternativeAt(choice, int(row-1)); before != leaf {
			rest = s.found.prepend(leaf, row, to, rest)
			leaf, to = before, row
		}
	}
	return s.found.prepend(leaf, from, to, rest)
}
