package rpr

import (
	"errors"
	"math"
	"unsafe"
)

// outcome is how a search ends.
type outcome uint8

const (
	failed outcome = iota
	succeeded
	stopped // it reached search.stop
)

// frame is a choice on the current path: an edge taken from one position to another.
type frame struct {
	edge     int32
	from, to int32
	bound    int32 // for a run, the last position worth trying: the least if greedy, else the greatest
}

// search finds the preferred path through an automaton.
type search struct {
	automaton
	memo
	*worker
	exits []bitmap // for each leaf, the guard of the positions after an edge
	// partial makes a path that reaches the limit the goal, in place of a whole match.
	partial bool

	limit int // no row from here on may be taken
	stop  int // reaching this position ends the search; noStop if there is none
	stack []frame
	tail  path // what follows the stack, after a success

	fuel   int // steps until the next poll
	credit int // steps left in this search's turn
}

const noStop = math.MaxInt32

// worker is what a matcher's searches share.
type worker struct {
	*Program
	Host
	rows
	attempt  Attempt
	searches []*search
	tracer   *tracer
	key      []byte
	found    Matches
}

// pollSteps keeps the time between polls far below what a person would notice.
const pollSteps = 4096

// errOutOfCredit ends an attempt that should be made again with a memo of histories.
var errOutOfCredit = errors.New("out of credit")

func (s *search) refuel() error {
	s.credit -= pollSteps - s.fuel
	s.fuel = pollSteps
	if err := s.poll(); err != nil {
		return err
	}
	if s.credit < 0 && !s.keyed {
		return errOutOfCredit
	}
	return nil
}

func (w *worker) poll() error {
	bytes := w.slab.footprint() + w.found.footprint()
	for _, s := range w.searches {
		bytes += s.automaton.footprint() + s.memo.footprint() + int64(cap(s.stack))*int64(unsafe.Sizeof(frame{}))
	}
	if w.tracer != nil {
		bytes += w.tracer.footprint()
	}
	return w.Poll(bytes)
}

// pollAt polls now and then in a long loop whose steps are numbered.
func (w *worker) pollAt(step int) error {
	if step%pollSteps != pollSteps-1 {
		return nil
	}
	return w.poll()
}

// try makes the worker's current attempt, with rows up to limit. If open, more rows may come after those.
func (s *search) try(limit int, open bool) (outcome, error) {
	s.beginAttempt(limit)
	s.limit, s.stop, s.stack = limit, noStop, s.stack[:0]
	if open || s.partial {
		s.stop = limit
	}
	if s.consulted {
		s.History.Begin(&s.attempt)
	}
	result, err := s.run(s.start, s.attempt.Start, false)
	if result == stopped && s.partial {
		result = succeeded
	}
	return result, err
}

// run searches from a state at a position, and leaves the path that it finds on the stack.
// A probe asks only whether there is a path.
func (s *search) run(id stateID, row int, probe bool) (outcome, error) {
	base := len(s.stack)
	for {
		if s.fuel--; s.fuel < 0 {
			if err := s.refuel(); err != nil {
				return failed, err
			}
		}
		if row == s.stop {
			s.tail = path{}
			return stopped, nil
		}
		known, settled := failed, false
		if s.states[id].epoch == s.epoch {
			known, settled = s.recall(id, row, probe)
		}
		if known == succeeded {
			return succeeded, nil
		}
		if id == matched && !s.partial {
			s.tail = path{}
			return succeeded, nil
		}
		moved, err := false, error(nil)
		if !settled {
			if s.states[id].firstEdge == 0 {
				s.expand(id)
			}
			moved, err = s.advance(s.states[id].firstEdge, row, probe)
		}
		for !moved && err == nil && len(s.stack) > base {
			moved, err = s.backtrack(probe)
		}
		if !moved || err != nil {
			return failed, err
		}
		top := &s.stack[len(s.stack)-1]
		id, row = s.edges[top.edge].next, int(top.to)
	}
}

// advance pushes the first edge from index on that can be taken at row. If there is none, its state has failed.
func (s *search) advance(index int32, row int, probe bool) (moved bool, err error) {
	for ; ; index++ {
		next := grown(&s.stack)
		next.edge, next.from, next.to = index, int32(row), int32(row)
		switch e := &s.edges[index]; e.kind {
		case takeRows:
			moved, err = s.beginRun(e, next)
		case jump:
			moved = true
		case jumpAtStart, jumpAtEnd:
			moved = s.atAnchor(e.kind, row)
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
		if s.edges[index].last {
			s.rememberFailure(s.edges[index].owner, row)
			return false, nil
		}
	}
}

func (w *worker) atAnchor(kind edgeKind, row int) bool {
	if kind == jumpAtEnd {
		return row == w.attempt.PartitionEnd
	}
	return row == w.attempt.PartitionStart && (row > 0 || !w.Truncated)
}

// backtrack replaces the top of the stack by the next choice of the same state, or pops it.
func (s *search) backtrack(probe bool) (moved bool, err error) {
	top := &s.stack[len(s.stack)-1]
	index, row := top.edge, int(top.from)
	e := &s.edges[index]
	if e.kind == takeRows && top.to != top.bound {
		if moved, err = s.resizeRun(e, top); moved || err != nil {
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
	s.stack = s.stack[:base]
	s.rewind(row)
	// A probe tests rows out of turn. If the search proper gets to a test that fails, it will raise the error itself.
	if _, ofTest := errors.AsType[testError](err); ofTest {
		return true, nil
	}
	return result != failed, err
}

// testError is an error raised by a condition.
type testError struct{ error }

func (e testError) Unwrap() error { return e.error }

func (w *worker) rewind(row int) {
	if w.consulted {
		w.History.Rewind(row)
	}
}

// collect turns the stack of a successful search into segments.
func (s *search) collect() (path, error) {
	share := s.overlapping && s.uses(Memos) && (s.keyed || len(s.stack) > maxUnsharedFrames)
	result := s.tail
	s.found.Shared = s.found.Shared || result.head != 0
	for i := len(s.stack) - 1; i >= 0; i-- {
		f := &s.stack[i]
		e := &s.edges[f.edge]
		if f.to > f.from {
			result = s.prepend(s.leaves[e.leaf], f.from, f.to, result)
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
