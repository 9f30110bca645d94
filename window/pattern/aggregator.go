package pattern

import (
	"cmp"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
)

// members lists the rows that a variable took in each of some matches, one match after another.
type members struct {
	list    []rpr.Match
	offsets []int32 // where each match's rows begin, and then their number
	listing
}

// aggregator computes any aggregation, as a window function over ranges of its operands.
type aggregator struct {
	*aggregation
	state    *blockState
	framed   *window.Framed
	operands *vector.Batch
	// ranged is set if consecutive members can be read as a range of the block, since no other row can cause an error.
	ranged       bool
	loadedSerial int // of the block, if framed holds all of it
}

func (s *blockState) newAggregators(l *lowering) (map[*aggregation]*aggregator, error) {
	aggregators := map[*aggregation]*aggregator{}
	for _, o := range l.operands {
		a := o.aggregation
		if a == nil || a.countsRows() {
			continue
		}
		framed, err := window.NewFramed(a.call, a.members.columns, s.env)
		if err != nil {
			return nil, err
		}
		ranged := a.readsOnlyColumns()
		a.Call.Map(func(arg plan.Expr) plan.Expr {
			ranged = ranged && !plan.CanFail(arg)
			return arg
		})
		aggregators[a] = &aggregator{aggregation: a, state: s, framed: framed, operands: a.members.newBatch(), ranged: ranged}
	}
	return aggregators, nil
}

// direct reports whether the members are a range of the block in every match.
func (a *aggregator) direct() bool { return a.ranged && a.Variable == plan.Universal }

// overBlock aggregates ranges of the block's rows.
func (a *aggregator) overBlock(starts, ends []int32) (*vector.Vector, error) {
	if rows := a.state.block.Rows; a.loadedSerial != a.state.serial {
		a.operands.Len, a.loadedSerial = rows.Len, a.state.serial
		for i, o := range a.members.operands {
			a.operands.Cols[i].View(rows.Cols[o.column], 0, rows.Len)
		}
		if err := a.framed.Load(a.operands); err != nil {
			return nil, err
		}
	}
	return a.framed.Eval(0, starts, ends)
}

// overMembers aggregates ranges of a list of rows.
func (a *aggregator) overMembers(m *members, starts, ends []int32) (*vector.Vector, error) {
	a.operands.Len = len(m.rows)
	for i, o := range a.members.operands {
		switch out := a.operands.Cols[i]; o.kind {
		case columnOperand:
			out.Gather(a.state.block.Rows.Cols[o.column], m.rows)
		case classifierOperand:
			a.state.fillLabels(out, m.labels)
		default:
			a.state.fillFromMatches(out, o.kind, m.list, m.matches)
		}
	}
	// One match may have millions of members.
	if err := cmp.Or(a.state.env.Context.Err(), a.framed.Load(a.operands)); err != nil {
		return nil, err
	}
	return a.framed.Eval(0, starts, ends)
}
