package aggregate

import (
	"context"
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
)

// percentile is percentile_cont, percentile_disc or median. Its arguments are a fraction, or an array of them, and the values.
type percentile struct {
	median      bool          // the values are the only argument, and the fraction is a half
	interpolate interpolation // nil for percentile_disc
}

// interpolation replaces the rows of out by the quantiles of values.
type interpolation func(values *vector.Vector, q quantiles, out *vector.Vector) error

// quantiles lists the values that a percentile asks for: each lies a part of the way from one row to the next.
type quantiles struct {
	rows   []int32
	parts  []float64
	frames []int // that asked for each
}

// ofSorted computes the percentiles of ranges whose values are sorted.
func (p *percentile) ofSorted(args []*vector.Vector, spans Spans, out *vector.Vector) error {
	q, err := p.list(args[0], spans, out)
	if err != nil {
		return err
	}
	return p.fetch(args[len(args)-1], q, out)
}

// list finds the quantiles of sorted ranges. Where the fractions are arrays, it sets out to arrays of as many elements.
func (p *percentile) list(fractions *vector.Vector, spans Spans, out *vector.Vector) (q quantiles, _ error) {
	out.Resize(len(spans.Starts))
	for frame, start := range spans.Starts {
		count := spans.Ends[frame] - start
		source, from, to := fractions, int(start), int(start)+1
		switch missing := count <= 0 || fractions.IsNull(from); {
		case missing && fractions.Type.Array:
			out.SetNull(frame)
			continue
		case missing:
			q.add(frame, vector.NoRow, 0)
			continue
		case p.median:
			q.add(frame, start+(count-1)/2, float64(1-count%2)/2)
			continue
		case fractions.Type.Array:
			source = fractions.Elems
			from, to = vector.SpanBounds(fractions.Data[start])
			out.Data[frame] = vector.Span(len(q.rows), to-from)
		}
		for ; from < to; from++ {
			switch fraction := source.Floats()[from]; {
			case source.IsNull(from):
				q.add(frame, vector.NoRow, 0)
			case fraction < 0 || fraction > 1 || math.IsNaN(fraction):
				return q, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
			case p.interpolate != nil:
				whole, part := math.Modf(fraction * float64(count-1))
				q.add(frame, start+int32(whole), part)
			default:
				q.add(frame, start+max(int32(math.Ceil(fraction*float64(count)))-1, 0), 0)
			}
		}
	}
	return q, nil
}

func (q *quantiles) add(frame int, row int32, part float64) {
	q.frames, q.rows, q.parts = append(q.frames, frame), append(q.rows, row), append(q.parts, part)
}

// fetch completes out, after list, with the quantiles of values.
func (p *percentile) fetch(values *vector.Vector, q quantiles, out *vector.Vector) error {
	if out.Type.Array && !values.Type.Array {
		out = out.Elems
	}
	if p.interpolate != nil {
		return p.interpolate(values, q, out)
	}
	out.GatherOrNull(values, q.rows)
	return nil
}

func interpolateFloats(values *vector.Vector, q quantiles, out *vector.Vector) error {
	out.GatherOrNull(values, q.rows)
	results := out.Floats()
	for i, part := range q.parts {
		if part > 0 {
			results[i] += float64(part * (values.Floats()[q.rows[i]+1] - results[i]))
		}
	}
	return nil
}

// percentileRanges sorts each frame until the frames have overlapped enough to pay for an index of all the rows.
type percentileRanges struct {
	*percentile
	ctx       context.Context
	direction order.Direction
	narrow    Ranges

	columns []*vector.Vector
	credit  int64 // the rows that may yet be sorted frame by frame
	sorter  order.Sorter
	sorted  []int32 // nil until the index is built
	index   waveletMatrix
	ends    []int32
	spans   Spans
	picked  []int32
}

func (r *percentileRanges) Load(columns []*vector.Vector, n int) {
	const sortsPerIndex = 3
	r.narrow.Load(columns, n)
	r.columns, r.credit, r.sorted = columns, sortsPerIndex*int64(n), nil
}

func (r *percentileRanges) Eval(parts []Spans, out *vector.Vector) error {
	// Each frame is listed as if its rows lay sorted from its first one on.
	frames := len(parts[0].Starts)
	r.spans = Spans{grown(r.spans.Starts[:0], frames), grown(r.spans.Ends[:0], frames)}
	for _, part := range parts {
		for i, start := range part.Starts {
			if r.spans.Starts[i] == r.spans.Ends[i] {
				r.spans.Starts[i], r.spans.Ends[i] = start, start
			}
			r.spans.Ends[i] += max(part.Ends[i]-start, 0)
			r.credit -= int64(max(part.Ends[i]-start, 0))
		}
	}
	if r.credit >= 0 {
		return r.narrow.Eval(parts, out)
	}
	q, err := r.list(r.columns[0], r.spans, out)
	if err != nil {
		return err
	}
	if r.sorted == nil {
		if err := r.buildIndex(); err != nil {
			return err
		}
	}
	return r.fetch(r.pick(parts, q), q, out)
}

func (r *percentileRanges) buildIndex() (err error) {
	r.sorted, _, err = r.sorter.SortUntil(r.ctx.Err, r.columns, r.columns[1].Len(), []order.Key{{Column: 1, Direction: r.direction}})
	if err != nil {
		return err
	}
	return r.index.build(r.ctx, r.sorted)
}

// pick returns the values that the quantiles lie between, and makes their rows refer to those.
func (r *percentileRanges) pick(parts []Spans, q quantiles) *vector.Vector {
	values := r.columns[1]
	r.picked = r.picked[:0]
	for i, frame := range q.frames {
		if q.rows[i] == vector.NoRow {
			continue
		}
		place := q.rows[i] - r.spans.Starts[frame]
		q.rows[i] = int32(len(r.picked))
		for step := range int32(1 + vector.BoolLane(q.parts[i] > 0)) {
			r.ends = r.ends[:0]
			for _, part := range parts {
				if part.Starts[frame] < part.Ends[frame] {
					r.ends = append(r.ends, part.Starts[frame], part.Ends[frame])
				}
			}
			r.picked = append(r.picked, r.sorted[r.index.nth(r.ends, place+step)])
		}
	}
	picked := vector.New(values.Type)
	picked.Gather(values, r.picked)
	return picked
}
