package aggregate

import (
	"context"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// distinctMethod is a method that can follow a moving range under DISTINCT, given one argument whose order is of no account.
type distinctMethod interface {
	// newDistinctRanges leaves frames of several parts to general.
	newDistinctRanges(ctx context.Context, general Ranges) Ranges
}

// invertibleFold is a fold that can give a row back.
type invertibleFold[S any] interface {
	remove(state *S, args []*vector.Vector, row int)
}

func (m folding[S]) newDistinctRanges(ctx context.Context, general Ranges) Ranges {
	inverse, _ := m.fold.(invertibleFold[S])
	return &distinctRanges[S]{ctx: ctx, fold: m.fold, inverse: inverse, general: general}
}

// distinctRanges moves the ends of one range from each frame to the next. A row that enters or leaves
// changes the state only if the nearest row equal to it lies outside.
type distinctRanges[S any] struct {
	ctx     context.Context
	fold    fold[S]
	inverse invertibleFold[S] // nil if the range can only grow
	general Ranges
	args    []*vector.Vector
	n       int

	sorter         order.Sorter
	linked         bool
	previous, next []int32 // the nearest equal rows, or -1 and n
	state          S
	start, end     int32
	states         []S
}

func (r *distinctRanges[S]) Load(columns []*vector.Vector, n int) {
	r.general.Load(columns, n)
	r.args, r.n, r.linked = columns, n, false
	r.restart(0)
}

func (r *distinctRanges[S]) Eval(parts []Spans, out *vector.Vector) error {
	// Equal intervals, such as 1 mon and 30 days, differ as terms of a sum, so each frame must take its own first one.
	if len(parts) > 1 || r.args[0].Type.Is(types.IntervalKind) {
		return r.general.Eval(parts, out)
	}
	if !r.linked {
		if err := r.link(); err != nil {
			return err
		}
	}
	r.states = grown(r.states[:0], len(parts[0].Starts))
	for i, start := range parts[0].Starts {
		if end := parts[0].Ends[i]; start < end {
			if end-start > shortRange && r.ctx.Err() != nil {
				return r.ctx.Err()
			}
			r.moveTo(start, end)
			r.states[i] = r.state
		}
	}
	return r.fold.finish(r.states, out)
}

// link finds the equal rows.
func (r *distinctRanges[S]) link() error {
	rows, _, err := r.sorter.SortUntil(r.ctx.Err, r.args, r.n, order.Ascending(1))
	if err != nil {
		return err
	}
	r.previous, r.next, r.linked = vector.Sized(r.previous, r.n), vector.Sized(r.next, r.n), true
	compare := order.Comparer(r.args[0], r.args[0])
	for i, row := range rows {
		r.previous[row], r.next[row] = -1, int32(r.n)
		if i > 0 && compare(int(rows[i-1]), int(row)) == 0 {
			r.previous[row], r.next[rows[i-1]] = rows[i-1], row
		}
		if i%vector.DefaultBatchRows == 0 && r.ctx.Err() != nil {
			return r.ctx.Err()
		}
	}
	return nil
}

func (r *distinctRanges[S]) restart(at int32) {
	var empty S
	r.state, r.start, r.end = empty, at, at
}

func (r *distinctRanges[S]) moveTo(start, end int32) {
	leaving := max(start-r.start, 0) + max(r.end-end, 0)
	staying := min(end, r.end) - max(start, r.start)
	if leaving >= staying || leaving > 0 && r.inverse == nil {
		r.restart(start)
	}
	for ; r.end < end; r.end++ {
		if r.previous[r.end] < r.start {
			r.fold.addRange(&r.state, r.args, int(r.end), int(r.end+1))
		}
	}
	for ; r.start > start; r.start-- {
		if r.next[r.start-1] >= r.end {
			r.fold.addRange(&r.state, r.args, int(r.start-1), int(r.start))
		}
	}
	for ; r.start < start; r.start++ {
		if r.next[r.start] >= r.end {
			r.inverse.remove(&r.state, r.args, int(r.start))
		}
	}
	for ; r.end > end; r.end-- {
		if r.previous[r.end-1] < r.start {
			r.inverse.remove(&r.state, r.args, int(r.end-1))
		}
	}
}
