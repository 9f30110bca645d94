package pattern

import (
	"github.com/minidb/minidb/internal/plan"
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
	scalars   scalarCompiler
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
}

func newHistory(state *blockState) (*history, error) {
	h := &history{
		blockState: state, tracks: make([]*track, 1+len(state.node.Variables)), registers: map[*aggregation]*register{},
		variables: make([]variableTest, len(state.conditions)), roles: make([]rpr.Role, len(state.conditions)),
	}
	h.scalars.history = h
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
		test.quick = h.scalars.compileTest(h.conditions[v].historic, bitmaps.faults[v])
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
	for row := from; row < to; row++ {
		h.push(v, row)
		if test.quick == nil {
			continue
		}
		truth, certainty := test.quick(row)
		if certainty == unsure {
			var err error
			if truth, err = h.interpret(v, row); err != nil {
				return row, err
			}
		}
		if truth == 0 {
			h.Rewind(row)
			return row, nil
		}
	}
	return to, nil
}

func (h *history) push(v rpr.Variable, row int) {
	for _, t := range h.variables[v].tracks {
		for _, r := range t.registers {
			r.push(len(t.rows), row)
		}
		t.rows = append(t.rows, int32(row))
	}
	if h.labelled {
		h.labels = append(h.labels, v)
	}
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

// locate returns the row at a position while row is tested, or rpr.NoRow.
func (h *history) locate(at position, row int) int {
	count := h.count(at.variable, row+1)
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
