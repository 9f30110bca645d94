package condition

import (
	"math/bits"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/rowindex"
)

// evaluator tests a whole condition with the ordinary evaluator, so it serves every expression and raises every error.
// It gathers the operands that each row of a chunk would see if the run went on up to it, and tests them as one batch.
type evaluator struct {
	history  *History
	variable rpr.Variable
	reads    *operand.Lowering
	test     *eval.Condition
	operands *vector.Batch
	// Each aggregation has two aggregators, so that the one over the block keeps what it has prepared.
	overBlock, overListed map[*operand.Aggregation]*operand.Aggregator
	// leastChunk is more than one if the formula cannot decide any row, since a chunk costs as much as several rows.
	leastChunk int

	// These are for the chunk in hand.
	step         formula.Step
	counts       []int32 // of the variable being read, as each row sees it
	rows, starts []int32
	labels       []rpr.Variable
	listed       operand.Listing
}

func (h *History) evaluator(v rpr.Variable) (*evaluator, error) {
	if known := h.variables[v].evaluator; known != nil {
		return known, nil
	}
	d := &h.conditions.variables[v]
	e := &evaluator{history: h, variable: v, reads: &d.reads, operands: operand.NewBatch(d.reads.Columns), leastChunk: 1}
	if d.test.Passes.HasUnknown() {
		e.leastChunk = 16
	}
	var err error
	if e.test, err = eval.CompileCondition(d.whole, d.reads.Columns, h.block.Env); err != nil {
		return nil, err
	}
	if e.overBlock, err = h.block.NewAggregators(e.reads); err != nil {
		return nil, err
	}
	if e.overListed, err = h.block.NewAggregators(e.reads); err != nil {
		return nil, err
	}
	h.variables[v].evaluator = e
	return e, nil
}

// canEvaluate reports whether the rows of a step can be tested many at a time. They can if each variable that is read
// has all of the run's rows or none of the step's, and if labels are read only where all rows have the same.
func (h *History) canEvaluate(step formula.Step) bool {
	return !slices.ContainsFunc(h.conditions.variables[step.Variable].reads.Operands, func(o operand.Operand) bool {
		cover := step.Cover(h.trackOf(variableOf(o)).members)
		return cover.Run != formula.AllRows && cover != formula.Cover{} ||
			readsLabels(o) && !slices.Equal(step.Run, []rpr.Variable{step.Variable})
	})
}

// chunkSize returns the size of the next chunk of a search, and doubles that of the one after.
func (e *evaluator) chunkSize(size *int) int {
	next := max(*size, e.leastChunk)
	*size = min(2*next, maxChunk)
	return next
}

// find returns the nearest row that passes, or else fails, the test. If a nearer one raises an error, it returns that row
// with the error. The rows from begin on are the run's.
func (e *evaluator) find(run *rpr.Run, begin int, rows rowindex.Range, pass bool) (int, error) {
	err := e.gather(run, begin, rows.From, rows.To)
	var accepted vector.Bitmap
	if err == nil {
		accepted, err = e.test.Test(e.operands)
	}
	if operand.IsDataError(err) && rows.To-rows.From > 1 {
		near, far := rows.Cut((rows.To - rows.From) / 2)
		if row, err := e.find(run, begin, near, pass); row != rpr.NoRow {
			return row, err
		}
		return e.find(run, begin, far, pass)
	}
	if err != nil {
		return rows.Nearest(), err
	}
	found := rpr.NoRow
	for i, word := range accepted {
		if !pass {
			word = ^word & (1<<min(e.operands.Len-i<<6, 64) - 1)
		}
		if word != 0 && rows.Backward {
			found = rows.From + i<<6 + bits.Len64(word) - 1
		} else if word != 0 {
			return rows.From + i<<6 + bits.TrailingZeros64(word), nil
		}
	}
	return found, nil
}

// gather fills the operands of some rows. For that time, it adds the run's rows to the history.
func (e *evaluator) gather(run *rpr.Run, begin, from, to int) error {
	// A chunk costs about as much as this many steps of the search, before its rows.
	const chunkSteps = 16
	h := e.history
	h.space.Steps += chunkSteps + to - from
	e.step = formula.Step{Run: run.Variables, Variable: e.variable}
	h.Add(run.Variables[0], begin, to)
	defer h.Rewind(begin)
	h.ask(to)
	e.operands.Len = to - from
	for i, o := range e.reads.Operands {
		if err := e.fill(e.operands.Cols[i], o, from, to); err != nil {
			return err
		}
	}
	// One test may read a long history, so the matcher's own polls can be far apart.
	return h.block.Env.Context.Err()
}

func (e *evaluator) fill(out *vector.Vector, o operand.Operand, from, to int) error {
	h := e.history
	switch {
	case o.Kind == operand.Column && o.At == operand.CurrentRow:
		out.View(h.block.Rows.Cols[o.Column], from, to)
		return nil
	case o.Kind == operand.Number:
		return out.Fill(vector.IntValue(h.attempt.Number), to-from)
	}
	t := h.trackOf(variableOf(o))
	e.countRows(t, from, to)
	if o.Kind == operand.Aggregate {
		return e.fillAggregate(out, o.Aggregation, t)
	}
	e.rows = vector.Sized(e.rows, to-from)
	for i, count := range e.counts {
		if i > 0 && count == e.counts[i-1] {
			e.rows[i] = e.rows[i-1]
		} else {
			e.rows[i] = int32(h.locate(o.At, int(count)))
		}
	}
	switch o.Kind {
	case operand.Column:
		out.GatherOrNull(h.block.Rows.Cols[o.Column], e.rows)
	case operand.Presence:
		out.Resize(to - from)
		for i, row := range e.rows {
			out.Data[i] = vector.BoolLane(row != rpr.NoRow)
		}
	default:
		e.labels = e.labels[:0]
		for i, row := range e.rows {
			e.labels = append(e.labels, h.label(int(row), from+i+1))
		}
		h.block.FillLabels(out, e.labels)
	}
	return nil
}

// countRows finds how many rows a track has for each row under test.
func (e *evaluator) countRows(t *track, from, to int) {
	e.counts = vector.Sized(e.counts, to-from)
	count, growth := t.count, 0
	if cover := e.step.Cover(t.members); cover.Run == formula.AllRows {
		count, growth = t.count-(to-from)+int(vector.BoolLane(cover.Own)), 1
	}
	for i := range e.counts {
		e.counts[i] = int32(count + i*growth)
	}
}

func (e *evaluator) fillAggregate(out *vector.Vector, a *operand.Aggregation, t *track) error {
	if a.CountsRows() {
		out.Resize(len(e.counts))
		for i, count := range e.counts {
			out.Data[i] = int64(count)
		}
		return nil
	}
	if r := e.history.registers[a]; r != nil {
		usable, err := r.catchUp(&e.history.space)
		if err != nil {
			return err
		}
		if usable {
			r.fill(out, e.counts)
			return nil
		}
	}
	result, err := e.aggregate(a, t)
	if err == nil {
		out.View(result, 0, len(e.counts))
	}
	return err
}

// aggregate computes an aggregation afresh over its variable's rows.
func (e *evaluator) aggregate(a *operand.Aggregation, t *track) (*vector.Vector, error) {
	// Up to this many rows cost less to gather than a share of preparing the block does.
	const fewRows = 8
	h := e.history
	ranged := t.count > fewRows && len(t.stretches) == 1 && e.overBlock[a].Ranged
	first := int32(0)
	if ranged {
		first = int32(t.stretches[0].from)
	}
	e.starts, e.rows = e.starts[:0], e.rows[:0]
	for _, count := range e.counts {
		e.starts, e.rows = append(e.starts, first), append(e.rows, first+count)
	}
	if ranged {
		return e.overBlock[a].OverBlock(e.starts, e.rows)
	}
	// The last row of a chunk need not be the variable's, and must then raise no error.
	members := int(e.counts[len(e.counts)-1])
	h.space.Steps += members
	e.listed.Reset()
	for from, to := range t.rowsFrom(0) {
		if to := min(to, from+members-int(e.listed.Length)); to > from {
			e.listed.Add(0, int32(from), int32(to), operand.NoLabel)
		}
	}
	e.listed.Spell()
	for i := 0; !a.ReadsOnlyColumns() && i < members; i++ {
		e.listed.Labels[i] = h.label(int(e.listed.Rows[i]), h.end)
	}
	return e.overListed[a].OverListed(&e.listed, []rpr.Match{{Number: h.attempt.Number}}, e.starts, e.rows)
}

// ValueAt evaluates a part of v's condition as it would be for a row that follows the history.
func (h *History) ValueAt(part plan.Expr, v rpr.Variable, row int) (*vector.Vector, error) {
	e, err := h.evaluator(v)
	if err != nil {
		return nil, err
	}
	if err := e.gather(&h.variables[v].run, row, row, row+1); err != nil {
		return nil, err
	}
	// The variable's lowering already has every operand, and is shared, so a copy does the work.
	l := *e.reads
	l.Operands, l.Columns = slices.Clip(l.Operands), slices.Clip(l.Columns)
	return evaluate(l.Lower(withQuotients(Simplify(h.block.Query, part, v))), e.reads.Columns, e.operands, h.block.Env)
}
