package operand

import (
	"cmp"

	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window"
)

// Aggregator computes any aggregation, as a window function over ranges of its operands.
type Aggregator struct {
	aggregation *Aggregation
	block       *Block
	framed      *window.Framed
	operands    *vector.Batch
	// Ranged is set if consecutive members can be read as a range of the block, since no other row can cause an error.
	Ranged bool
	// Direct is set if they are such a range in every match.
	Direct       bool
	loadedSerial int // of the block, if framed holds all of it
}

// NewAggregators returns an aggregator for each aggregation of a lowering that does more than count rows.
func (b *Block) NewAggregators(l *Lowering) (map[*Aggregation]*Aggregator, error) {
	aggregators := map[*Aggregation]*Aggregator{}
	for _, o := range l.Operands {
		a := o.Aggregation
		if a == nil || a.CountsRows() {
			continue
		}
		framed, err := window.NewFramed(a.window, a.Members.Columns, b.Env)
		if err != nil {
			return nil, err
		}
		ranged := a.ReadsOnlyColumns()
		a.Call.Map(func(arg plan.Expr) plan.Expr {
			ranged = ranged && !plan.CanFail(arg)
			return arg
		})
		aggregators[a] = &Aggregator{aggregation: a, block: b, framed: framed, operands: NewBatch(a.Members.Columns), Ranged: ranged}
		aggregators[a].Direct = ranged && b.Node.Pattern.Consecutive(b.Set(a.Variable))
	}
	return aggregators, nil
}

// OverBlock aggregates ranges of the block's rows.
func (a *Aggregator) OverBlock(starts, ends []int32) (*vector.Vector, error) {
	if rows := a.block.Rows; a.loadedSerial != a.block.serial {
		a.operands.Len, a.loadedSerial = rows.Len, a.block.serial
		for i, o := range a.aggregation.Members.Operands {
			a.operands.Cols[i].View(rows.Cols[o.Column], 0, rows.Len)
		}
		if err := a.framed.Load(a.operands); err != nil {
			return nil, err
		}
	}
	return a.framed.Eval(0, starts, ends)
}

// OverListed aggregates ranges of a list of the rows of some matches.
func (a *Aggregator) OverListed(listed *Listing, matches []rpr.Match, starts, ends []int32) (*vector.Vector, error) {
	a.operands.Len = len(listed.Rows)
	for i, o := range a.aggregation.Members.Operands {
		switch out := a.operands.Cols[i]; o.Kind {
		case Column:
			out.Gather(a.block.Rows.Cols[o.Column], listed.Rows)
		case Classifier:
			a.block.FillLabels(out, listed.Labels)
		default:
			a.block.FillFromMatches(out, o.Kind, matches, listed.Matches)
		}
	}
	// One match may have millions of members.
	if err := cmp.Or(a.block.Env.Context.Err(), a.framed.Load(a.operands)); err != nil {
		return nil, err
	}
	return a.framed.Eval(0, starts, ends)
}
