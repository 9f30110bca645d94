package pattern

import (
	"math/bits"
	"slices"

	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// history is the match under construction. It implements rpr.History.
//
// It records only what some condition reads. Everything is a stack with an entry for each row,
// so backtracking restores it by truncating.
type history struct {
	*blockState
	attempt *rpr.Attempt

	tracks    []*track // by variable, the universal one first; nil where nothing reads it
	allTracks []*track
	registers map[*aggregation]*register
	labelled  bool // whether labels is kept
	labels    []rpr.Variable

	variables []variableTest
	roles     []rpr.Role
	leaves    map[plan.Expr]*leaf // nil for an expression that is none
}

// track is the rows that a variable has taken so far.
type track struct {
	rows      []int32
	registers []*register
}

// variableTest is what taking a row for one primary variable involves.
type variableTest struct {
	tracks []*track
	quick  scalar // nil if the bitmap says everything
	exact  *interpreter
	// usual is a running mean of the rows that one call tests, times four. It sizes the first chunk.
	usual int
}

func newHistory(state *blockState) (*history, error) {
	h := &history{
		blockState: state, tracks: make([]*track, 1+len(state.node.Variables)), registers: map[*aggregation]*register{},
		variables: make([]variableTest, len(state.conditions)), roles: make([]rpr.Role, len(state.conditions)),
	}
	h.leaves = map[plan.Expr]*leaf{}
	for _, o := range h.keyed {
		if err := h.prepare(o); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// prepare starts to record what an operand needs.
func (h *history) prepare(o operand) error {
	switch o.kind {
	case columnOperand, presenceOperand, classifierOperand:
		h.labelled = h.labelled || o.kind == classifierOperand
		if o.at.variable != plan.Universal {
			h.startTrack(o.at.variable)
		}
	case aggregateOperand:
		a := o.aggregation
		h.labelled = h.labelled || !a.readsOnlyColumns()
		if a.countsRows() && a.Variable == plan.Universal {
			return nil
		}
		t := h.startTrack(a.Variable)
		r, err := newRegister(a, t, h.env)
		if r != nil {
			h.registers[a], t.registers = r, append(t.registers, r)
		}
		return err
	}
	return nil
}

func (h *history) trackOf(id plan.VariableID) *track { return h.tracks[id-plan.Universal] }

func (h *history) startTrack(id plan.VariableID) *track {
	if h.trackOf(id) == nil {
		t := &track{}
		h.tracks[id-plan.Universal], h.allTracks = t, append(h.allTracks, t)
		for v, member := range h.set(id) {
			if member {
				h.variables[v].tracks = append(h.variables[v].tracks, t)
			}
		}
	}
	return h.trackOf(id)
}

// load begins a block, and decides the role of each variable in it.
func (h *history) load(bitmaps *bitmaps) error {
	for _, r := range h.registers {
		if err := r.load(h.block.Rows); err != nil {
			return err
		}
	}
	for v := range h.variables {
		test := &h.variables[v]
		test.quick = scalarCompiler{h, rpr.Variable(v)}.compileTest(bitmaps.faults[v])
		switch {
		case test.quick != nil:
			h.roles[v] = rpr.Tested
		case len(test.tracks) > 0 || h.labelled:
			h.roles[v] = rpr.Recorded
		default:
			h.roles[v] = rpr.Plain
		}
	}
	return nil
}

// Begin implements rpr.History.
func (h *history) Begin(attempt *rpr.Attempt) {
	h.attempt, h.labels = attempt, h.labels[:0]
	for _, t := range h.allTracks {
		t.rows = t.rows[:0]
	}
}

// Take implements rpr.History.
func (h *history) Take(v rpr.Variable, from, to int) (int, error) {
	test := &h.variables[v]
	if test.quick == nil {
		h.push(v, from, to)
		return to, nil
	}
	row := from
	for size := test.usual/4 + 1; row < to; size = (size + row - from + 1) / 2 {
		n := min(size, to-row, maxChunk)
		accepted, err := h.takeChunk(v, row, n)
		if row += accepted; err != nil {
			return row, err
		}
		if accepted < n {
			break
		}
	}
	test.usual += row - from - (test.usual+3)/4
	return row, nil
}

// takeChunk returns how many of n rows it took.
func (h *history) takeChunk(v rpr.Variable, from, n int) (accepted int, err error) {
	h.push(v, from, from+n)
	switch truths := h.variables[v].quick(from, n); {
	case !truths.unsure():
		for limit := min(n, bits.TrailingZeros64(truths.nulls)); accepted < limit && truths.lanes[accepted] != 0; {
			accepted++
		}
	case n == 1:
		accepted, err = h.interpret(v, from)
	default:
		h.pop(v, n)
		for taken := 1; accepted < n && taken == 1; accepted += taken {
			taken, err = h.takeChunk(v, from+accepted, 1)
		}
		return accepted, err
	}
	h.pop(v, n-accepted)
	return accepted, err
}

// Screen implements rpr.History.
func (h *history) Screen(v rpr.Variable, from, n int) (passed uint64) {
	// A scalar takes the rows of a chunk for a run of v, which matters only if v's rows are recorded.
	test := &h.variables[v]
	if len(test.tracks) > 0 {
		return allRows(n)
	}
	truths := test.quick(from, n)
	if truths.unsure() {
		return allRows(n)
	}
	for i, truth := range truths.lanes {
		passed |= uint64(truth&1) << (i & 63)
	}
	return passed &^ truths.nulls
}

func (h *history) push(v rpr.Variable, from, to int) {
	for _, t := range h.variables[v].tracks {
		taken := len(t.rows)
		for _, r := range t.registers {
			r.push(taken, from, to)
		}
		t.rows = resized(t.rows, taken+to-from)
		for i := range t.rows[taken:] {
			t.rows[taken+i] = int32(from + i)
		}
	}
	for row := from; h.labelled && row < to; row++ {
		h.labels = append(h.labels, v)
	}
}

// pop forgets the last n rows, which are v's.
func (h *history) pop(v rpr.Variable, n int) {
	for _, t := range h.variables[v].tracks {
		t.rows = t.rows[:len(t.rows)-n]
	}
	if h.labelled {
		h.labels = h.labels[:len(h.labels)-n]
	}
}

// resized gives a slice the length n, and keeps its contents.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		s = slices.Grow(s, 2*n-len(s))
	}
	return s[:n]
}

// Rewind implements rpr.History.
func (h *history) Rewind(row int) {
	for _, t := range h.allTracks {
		kept := len(t.rows)
		for kept > 0 && int(t.rows[kept-1]) >= row {
			kept--
		}
		t.rows = t.rows[:kept]
	}
	h.labels = h.labels[:min(len(h.labels), row-h.attempt.Start)]
}

// count returns how many rows a variable has in a history that ends before end.
func (h *history) count(id plan.VariableID, end int) int {
	if id == plan.Universal {
		return end - h.attempt.Start
	}
	return len(h.trackOf(id).rows)
}

// nth returns the row of a variable that has n others before it. There must be one.
func (h *history) nth(id plan.VariableID, n int) int {
	if id == plan.Universal {
		return h.attempt.Start + n
	}
	return int(h.trackOf(id).rows[n])
}

// locate returns the row at a position when its variable has count rows, or rpr.NoRow.
func (h *history) locate(at position, count int) int {
	switch {
	case at.logical >= count:
		return rpr.NoRow
	case at.first:
		return h.move(h.nth(at.variable, at.logical), at.physical)
	}
	return h.move(h.nth(at.variable, count-1-at.logical), at.physical)
}

func (h *history) move(row, offset int) int {
	if offset == 0 {
		return row
	}
	return h.step(row, offset, h.attempt.Partition, h.attempt.FrameStart)
}

// label returns the label of a row, or noLabel if it is not in the history.
func (h *history) label(row int) rpr.Variable {
	if index := row - h.attempt.Start; row != rpr.NoRow && index >= 0 && index < len(h.labels) {
		return h.labels[index]
	}
	return noLabel
}
