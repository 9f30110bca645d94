package measure

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// viewpoints lists where measures are wanted: each is a match, seen up to some row.
type viewpoints struct {
	found *rpr.Matches
	match []int32 // places in found.List, in order
	// end is where each one's running view ends, and label the label of the row before.
	// They are nil if each match is seen once, whole.
	end   []int32
	label []rpr.Variable
}

// measurer computes the measures for many viewpoints at once, an operand at a time.
type measurer struct {
	block       *operand.Block
	reads       operand.Lowering
	exprs       *eval.List
	operands    *vector.Batch
	aggregators map[*operand.Aggregation]*operand.Aggregator
	variables   map[plan.VariableID]*variableRows
	countdowns  map[operand.Position]*rpr.Countdown

	view                   *viewpoints
	located                operand.Position // what rows holds, if isLocated
	isLocated              bool
	rows, matchRows        []int32
	starts, ends           []int32
	matchStarts, matchEnds []int32
	labelsOfOperands       []rpr.Variable
}

// variableRows is what is known of one variable's rows in the current batch.
type variableRows struct {
	index   *rpr.Index
	listed  bool            // whether the rest is of this batch
	members operand.Listing // one match after another
	offsets []int32         // where each match's members begin, and then their number
	seen    []int32         // for each viewpoint, where the members that it sees end
}

func newMeasurer(block *operand.Block) (*measurer, error) {
	m := &measurer{
		block: block, reads: operand.Lowering{Input: block.Input},
		variables: map[plan.VariableID]*variableRows{}, countdowns: map[operand.Position]*rpr.Countdown{},
	}
	var measures []plan.Expr
	for _, measure := range block.Node.Measures {
		measures = append(measures, m.reads.Lower(measure.Expr))
	}
	m.operands = operand.NewBatch(m.reads.Columns)
	var err error
	if m.exprs, err = eval.CompileList(measures, m.reads.Columns, block.Env); err != nil {
		return nil, err
	}
	if m.aggregators, err = block.NewAggregators(&m.reads); err != nil {
		return nil, err
	}
	for _, o := range m.reads.Operands {
		m.prepare(o)
	}
	return m, nil
}

// prepare makes the indexes that an operand needs, since they must see every batch.
func (m *measurer) prepare(o operand.Operand) {
	index := func(id plan.VariableID) *rpr.Index {
		if m.variables[id] == nil {
			m.variables[id] = &variableRows{index: rpr.NewIndex(m.block.Set(id))}
		}
		return m.variables[id].index
	}
	switch a := o.Aggregation; {
	case o.Kind == operand.Number || o.Kind == operand.Status:
	case a != nil:
		if a.Variable != plan.Universal || !a.CountsRows() && !m.aggregators[a].Direct {
			index(a.Variable)
		}
	case o.At.Variable != plan.Universal:
		if x := index(o.At.Variable); !o.At.First && o.At.Logical > 0 {
			m.countdowns[o.At.Anchor()] = x.Countdown(int64(o.At.Logical))
		}
	}
}

// measure returns a batch of the measures, with a row for each viewpoint. It must see every batch of matches.
func (m *measurer) measure(view *viewpoints) (*vector.Batch, error) {
	m.view, m.isLocated, m.operands.Len = view, false, len(view.match)
	for _, v := range m.variables {
		v.index.Load(view.found)
		v.listed = false
	}
	for _, countdown := range m.countdowns {
		countdown.Load()
	}
	if len(view.match) == 0 {
		return nil, nil
	}
	for i, o := range m.reads.Operands {
		if err := m.fill(m.operands.Cols[i], o); err != nil {
			return nil, err
		}
	}
	return m.exprs.Eval(m.operands)
}

func (m *measurer) fill(out *vector.Vector, o operand.Operand) error {
	switch o.Kind {
	case operand.Column:
		out.GatherOrNull(m.block.Rows.Cols[o.Column], m.locate(o.At))
	case operand.Presence:
		out.Resize(len(m.view.match))
		for i, row := range m.locate(o.At) {
			out.Data[i] = vector.BoolLane(row != rpr.NoRow)
		}
	case operand.Classifier:
		m.block.FillLabels(out, m.labelsAt(o.At))
	case operand.Aggregate:
		return m.fillAggregate(out, o.Aggregation)
	default:
		m.block.FillFromMatches(out, o.Kind, m.view.found.List, m.view.match)
	}
	return nil
}

func (m *measurer) fillAggregate(out *vector.Vector, a *operand.Aggregation) error {
	if a.CountsRows() {
		m.fillCount(out, a)
		return nil
	}
	var result *vector.Vector
	var err error
	// A FINAL value is computed once for its match.
	running := m.isRunning(a.Final)
	if aggregator := m.aggregators[a]; aggregator.Direct {
		result, err = aggregator.OverBlock(m.rowRanges(a.Variable, running))
	} else {
		v := m.listed(a.Variable)
		starts, ends := m.memberRanges(v, running)
		result, err = aggregator.OverListed(&v.members, m.view.found.List, starts, ends)
	}
	switch {
	case err != nil:
		return err
	case running || m.view.end == nil:
		out.View(result, 0, result.Len())
	default:
		out.Gather(result, m.view.match)
	}
	return nil
}

func (m *measurer) fillCount(out *vector.Vector, a *operand.Aggregation) {
	view, matches := m.view, m.view.found.List
	out.Resize(len(view.match))
	counts := out.Data[:len(view.match)]
	switch running := m.isRunning(a.Final); {
	case a.Variable == plan.Universal && running:
		for i, match := range view.match {
			counts[i] = int64(view.end[i] - matches[match].Start)
		}
	case a.Variable == plan.Universal:
		for i, match := range view.match {
			counts[i] = int64(matches[match].End - matches[match].Start)
		}
	case running:
		v := m.listed(a.Variable)
		for i, match := range view.match {
			counts[i] = int64(v.seen[i] - v.offsets[match])
		}
	default:
		index := m.variables[a.Variable].index
		for i, match := range view.match {
			counts[i] = int64(index.Count(&matches[match]))
		}
	}
}

func (m *measurer) isRunning(final bool) bool { return !final && m.view.end != nil }

// rowRanges returns the consecutive rows of a variable that each viewpoint sees, or else those of each match.
func (m *measurer) rowRanges(id plan.VariableID, running bool) (starts, ends []int32) {
	matches := m.view.found.List
	starts, ends = vector.Sized(m.matchStarts, len(matches)), vector.Sized(m.matchEnds, len(matches))
	m.matchStarts, m.matchEnds = starts, ends
	if id == plan.Universal {
		for i := range matches {
			starts[i], ends[i] = matches[i].Start, matches[i].End
		}
	} else {
		m.variables[id].index.FirstRows(starts)
		m.variables[id].index.LastRows(ends)
		for i := range matches {
			starts[i], ends[i] = max(starts[i], 0), ends[i]+1 // empty for rpr.NoRow
		}
	}
	if !running {
		return starts, ends
	}
	m.starts, m.ends = vector.Sized(m.starts, len(m.view.match)), vector.Sized(m.ends, len(m.view.match))
	for i, match := range m.view.match {
		m.starts[i], m.ends[i] = starts[match], max(min(ends[match], m.view.end[i]), starts[match])
	}
	return m.starts, m.ends
}

// memberRanges is rowRanges for places in a list of members.
func (m *measurer) memberRanges(v *variableRows, running bool) (starts, ends []int32) {
	if !running {
		return v.offsets[:len(v.offsets)-1], v.offsets[1:]
	}
	m.starts = m.starts[:0]
	for _, match := range m.view.match {
		m.starts = append(m.starts, v.offsets[match])
	}
	return m.starts, v.seen
}

// listed lists a variable's rows, once for each batch.
func (m *measurer) listed(id plan.VariableID) *variableRows {
	v := m.variables[id]
	if v.listed {
		return v
	}
	v.listed, v.offsets, v.seen = true, append(v.offsets[:0], 0), v.seen[:0]
	v.members.Reset()
	for i := range m.view.found.List {
		for segment := range v.index.Segments(&m.view.found.List[i]) {
			v.members.Add(i, segment.From, segment.To, segment.Variable)
		}
		v.offsets = append(v.offsets, v.members.Length)
	}
	v.members.Spell()
	var seen int32
	for i, end := range m.view.end {
		match := m.view.match[i]
		for seen = max(seen, v.offsets[match]); seen < v.offsets[match+1] && v.members.Rows[seen] < end; {
			seen++
		}
		v.seen = append(v.seen, seen)
	}
	return v
}
