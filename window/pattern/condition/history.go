package condition

import (
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// History is the match under construction. It implements rpr.History, and records only what some condition reads.
type History struct {
	conditions *Conditions
	block      *operand.Block
	bitmaps    *Bitmaps
	columns    *columns
	space      rowindex.Workspace
	sweeper    sweeper
	attempt    *rpr.Attempt

	// whole is the track of the universal variable. The matcher need not tell of its rows, since they are all up to the end.
	whole       track
	tracks      []*track // by variable, the universal one first; nil where nothing reads it
	recorded    []*track // those that are not nil, but for whole
	labels      []rpr.Variable
	labelTables []*labelTable
	registers   map[*operand.Aggregation]*register
	variables   []variableTest
	// Roles tells the matcher what each variable needs in this block.
	Roles []rpr.Role

	// These are about the question in hand.
	asked   int64 // counts questions
	end     int   // the first row that is not in the history
	guessed bool  // a formula has answered with a row of which it is not sure
}

// variableTest is what taking a row for one primary variable involves.
type variableTest struct {
	tracks    []*track
	run       rpr.Run    // of the variable itself
	evaluator *evaluator // nil until it is needed

	// The rest is for the block.
	test     formula.Test // without what is the same for all rows
	resting  *binding     // for one row that is in the history
	bindings []*binding   // by rpr.Run.ID
	partial  []partialBinding
}

// NewHistory returns a history for one worker.
func (c *Conditions) NewHistory(block *operand.Block, bitmaps *Bitmaps) (*History, error) {
	h := &History{
		conditions: c, block: block, bitmaps: bitmaps, tracks: make([]*track, 1+len(block.Node.Variables)),
		registers: map[*operand.Aggregation]*register{},
		variables: make([]variableTest, len(c.variables)), Roles: make([]rpr.Role, len(c.variables)),
	}
	h.space.Unindexed = block.Disabled.Has(indexShortcut)
	h.whole.members, h.tracks[0] = block.Set(plan.Universal), &h.whole
	h.whole.stretches = make([]stretch, 1)
	for v := range h.variables {
		h.variables[v].run = rpr.Run{ID: v, Variables: []rpr.Variable{rpr.Variable(v)}}
	}
	for _, o := range c.keyed {
		t := h.startTrack(variableOf(o))
		if o.Kind != operand.Aggregate {
			continue
		}
		r, err := newRegister(o.Aggregation, t, block)
		if err != nil {
			return nil, err
		}
		if r != nil {
			h.registers[o.Aggregation] = r
		}
	}
	for _, e := range c.sources.OfLabels {
		table, err := newLabelTable(e, block)
		if err != nil {
			return nil, err
		}
		h.labelTables = append(h.labelTables, table)
	}
	var err error
	h.columns, err = newColumns(c, bitmaps, &h.space)
	return h, err
}

func (h *History) trackOf(id plan.VariableID) *track { return h.tracks[id-plan.Universal] }

func (h *History) startTrack(id plan.VariableID) *track {
	if h.trackOf(id) == nil {
		t := &track{members: h.block.Set(id)}
		h.tracks[id-plan.Universal], h.recorded = t, append(h.recorded, t)
		for v, member := range t.members {
			if member {
				h.variables[v].tracks = append(h.variables[v].tracks, t)
			}
		}
	}
	return h.trackOf(id)
}

// Load must be called when the block and the bitmaps have new rows. It decides the role of each variable.
func (h *History) Load() error {
	h.space.Reset()
	for _, r := range h.registers {
		r.forget()
	}
	if err := h.columns.load(); err != nil {
		return err
	}
	for v := range h.variables {
		variable, d := &h.variables[v], &h.conditions.variables[v]
		variable.test = formula.Test{Passes: d.test.Passes.Fold(h.decide), Doubt: d.test.Doubt.Fold(h.decide)}
		variable.resting, variable.partial = nil, nil
		clear(variable.bindings)
		switch {
		case variable.test.Doubt.Op != formula.Never || variable.test.Passes.HasUnknown() || h.bitmaps.faults[v] != nil:
			h.Roles[v] = rpr.Tested
		case d.historic != nil:
			h.Roles[v] = rpr.Indexed
		case len(variable.tracks) > 0 || h.conditions.Labelled:
			h.Roles[v] = rpr.Recorded
		default:
			h.Roles[v] = rpr.Plain
		}
	}
	return nil
}

// NeverPasses reports whether the range of the block's values shows that a variable takes no row.
func (h *History) NeverPasses(v rpr.Variable) bool {
	return h.Roles[v] == rpr.Indexed && h.variables[v].test.Passes.Op == formula.Never
}

// Footprint returns the bytes held.
func (h *History) Footprint() int64 {
	const stretchBytes = 40
	bytes := h.space.Footprint() + int64(4*cap(h.labels))
	for _, t := range h.recorded {
		bytes += int64(stretchBytes * cap(t.stretches))
	}
	for _, r := range h.registers {
		bytes += r.footprint()
	}
	return bytes
}

// Begin implements rpr.History.
func (h *History) Begin(attempt *rpr.Attempt) {
	h.attempt, h.labels = attempt, h.labels[:0]
	h.whole.restart(attempt.Start)
	for _, t := range h.recorded {
		t.clear()
	}
}

// Add implements rpr.History.
func (h *History) Add(v rpr.Variable, from, to int) {
	if from == to {
		return
	}
	for _, t := range h.variables[v].tracks {
		t.add(from, to)
	}
	if h.conditions.Labelled {
		h.attempt.Steps += to - from
		for range to - from {
			h.labels = append(h.labels, v)
		}
	}
}

// Rewind implements rpr.History.
func (h *History) Rewind(row int) {
	for _, t := range h.recorded {
		t.rewind(row)
	}
	h.labels = h.labels[:min(len(h.labels), row-h.attempt.Start)]
}

// ask begins a question about the history that ends before a row.
func (h *History) ask(end int) {
	h.asked++
	h.end, h.guessed = end, false
	h.whole.stretches[0].to, h.whole.count = end, end-h.attempt.Start
}

// locate returns the row at a position when its variable has count rows, or rpr.NoRow.
func (h *History) locate(at operand.Position, count int) int {
	switch {
	case at.Logical >= count:
		return rpr.NoRow
	case at.First:
		return h.move(h.trackOf(at.Variable).nth(at.Logical), at.Physical)
	}
	return h.move(h.trackOf(at.Variable).nth(count-1-at.Logical), at.Physical)
}

func (h *History) move(row, offset int) int {
	if offset == 0 {
		return row
	}
	return h.block.Step(row, offset, h.attempt.Partition, h.attempt.FrameStart)
}

// label returns the label of a row, or operand.NoLabel if it is not in the history before end.
func (h *History) label(row, end int) rpr.Variable {
	if row < h.attempt.Start || row >= end {
		return operand.NoLabel
	}
	return h.labels[row-h.attempt.Start]
}
