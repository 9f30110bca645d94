package pattern

import (
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
)

// interpreter tests a whole condition on one row, as a batch of one. It is slow, but serves every expression
// and raises every error, so the scalars can leave to it whatever they are unsure of.
type interpreter struct {
	test     *eval.Condition
	operands *vector.Batch
	// Each aggregation has two aggregators, so that the one over the block keeps what it has prepared.
	overBlock, overMembers map[*aggregation]*aggregator
	members                members
}

func (h *history) interpreter(v rpr.Variable) (*interpreter, error) {
	if h.variables[v].exact == nil {
		c := &h.conditions[v]
		test, err := eval.CompileCondition(c.whole, c.operands.columns, h.env)
		if err != nil {
			return nil, err
		}
		in := &interpreter{test: test, operands: c.operands.newBatch()}
		if in.overBlock, err = h.newAggregators(&c.operands); err != nil {
			return nil, err
		}
		if in.overMembers, err = h.newAggregators(&c.operands); err != nil {
			return nil, err
		}
		h.variables[v].exact = in
	}
	return h.variables[v].exact, nil
}

// interpret returns 1 if the last row of the history meets its variable's condition, else 0.
func (h *history) interpret(v rpr.Variable, row int) (int, error) {
	in, err := h.fillOperands(v, row)
	if err != nil {
		return 0, err
	}
	accepted, err := in.test.Test(in.operands)
	if err != nil {
		return 0, err
	}
	return accepted.Count(), nil
}

func (h *history) fillOperands(v rpr.Variable, row int) (*interpreter, error) {
	in, err := h.interpreter(v)
	if err != nil {
		return nil, err
	}
	in.operands.Len = 1
	for i, o := range h.conditions[v].operands.operands {
		switch out := in.operands.Cols[i]; o.kind {
		case aggregateOperand:
			if err := h.fillAggregate(out, in, o.aggregation, row); err != nil {
				return nil, err
			}
		case numberOperand:
			fillLane(out, h.attempt.Number)
		default:
			h.fillNavigation(out, o, h.locate(o.at, h.count(o.at.variable, row+1)))
		}
	}
	// One test may read a long history, so the matcher's own polls can be far apart.
	return in, h.env.Context.Err()
}

func (h *history) fillNavigation(out *vector.Vector, o operand, row int) {
	switch {
	case o.kind == presenceOperand:
		fillLane(out, vector.BoolLane(row != rpr.NoRow))
	case o.kind == classifierOperand:
		h.fillLabels(out, []rpr.Variable{h.label(row)})
	case row == rpr.NoRow:
		out.FillNull(1)
	default:
		out.View(h.block.Rows.Cols[o.column], row, row+1)
	}
}

func (h *history) fillAggregate(out *vector.Vector, in *interpreter, a *aggregation, row int) error {
	if a.countsRows() {
		fillLane(out, int64(h.count(a.Variable, row+1)))
		return nil
	}
	if r := h.registers[a]; r != nil && !r.spoiled() {
		r.fill(out)
		return nil
	}
	result, err := h.aggregate(in, a)
	if err == nil {
		out.View(result, 0, 1)
	}
	return err
}

// aggregate computes an aggregation afresh over its variable's rows.
func (h *history) aggregate(in *interpreter, a *aggregation) (*vector.Vector, error) {
	// Up to this many rows cost less to gather than a share of preparing the block does.
	const fewRows = 8
	m := &in.members
	m.rows, m.labels = h.trackOf(a.Variable).rows, m.labels[:0]
	if n := len(m.rows); n > fewRows && in.overBlock[a].ranged && int(m.rows[n-1]-m.rows[0]) == n-1 {
		m.offsets = append(m.offsets[:0], m.rows[0], m.rows[n-1]+1)
		return in.overBlock[a].overBlock(m.offsets[:1], m.offsets[1:])
	}
	if !a.readsOnlyColumns() {
		for _, member := range m.rows {
			m.labels = append(m.labels, h.label(int(member)))
		}
	}
	m.matches = vector.Sized(m.matches, len(m.rows)) // all zero
	m.list, m.offsets = append(m.list[:0], rpr.Match{Number: h.attempt.Number}), append(m.offsets[:0], 0, int32(len(m.rows)))
	return in.overMembers[a].overMembers(m, m.offsets[:1], m.offsets[1:])
}
