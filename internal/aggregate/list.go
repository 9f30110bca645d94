package aggregate

import (
	"math"

	"github.com/minidb/minidb/internal/order"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// listing is the method of the aggregates that need all of a group's rows side by side.
type listing struct {
	args    []types.Type
	compute func(args []*vector.Vector, spans Spans, out *vector.Vector) error
}

func (m listing) newAccumulator() Accumulator {
	return newCollector(m.newRanges(), arrangement{args: m.args})
}

func (m listing) newRanges() Ranges { return &listRanges{listing: m} }

// listRanges takes frames of only one part.
type listRanges struct {
	listing
	columns []*vector.Vector
}

func (r *listRanges) Load(columns []*vector.Vector, _ int) { r.columns = columns }

func (r *listRanges) Eval(parts []Spans, out *vector.Vector) error {
	return r.compute(r.columns, parts[0], out)
}

// joinedRanges also takes frames of several parts, by copying their rows together.
type joinedRanges struct {
	single  Ranges
	several recollected
}

func (r *joinedRanges) Load(columns []*vector.Vector, n int) {
	r.single.Load(columns, n)
	r.several.Load(columns, n)
}

func (r *joinedRanges) Eval(parts []Spans, out *vector.Vector) error {
	if len(parts) == 1 {
		return r.single.Eval(parts, out)
	}
	return r.several.Eval(parts, out)
}

// arrayAgg copies nothing: each array is a span of the argument.
func arrayAgg(args []*vector.Vector, spans Spans, out *vector.Vector) error {
	out.Resize(len(spans.Starts))
	out.ShareHeap(&vector.Vector{Elems: args[0]})
	for i, start := range spans.Starts {
		switch length := int(spans.Ends[i] - start); {
		case length <= 0:
			out.SetNull(i)
		case length > vector.MaxLength:
			return vector.ErrTooLong
		default:
			out.Data[i] = vector.Span(int(start), length)
		}
	}
	return nil
}

// stringAgg joins overlapping ranges once: while each range starts within the text last written, it is a span of it.
func stringAgg(args []*vector.Vector, spans Spans, out *vector.Vector) error {
	values, delimiters := args[0], args[1]
	out.Resize(len(spans.Starts))
	var (
		first  int32 // the first row of the text last written
		places []int // where each of its values begins in out.Bytes
	)
	for i, start := range spans.Starts {
		end := spans.Ends[i]
		if end <= start {
			out.SetNull(i)
			continue
		}
		if start < first || start >= first+int32(len(places)) {
			first, places = start, places[:0]
		}
		for row := int(first) + len(places); row < int(end); row++ {
			if len(places) > 0 && !delimiters.IsNull(row) {
				out.Bytes = append(out.Bytes, delimiters.Text(row)...)
			}
			places, out.Bytes = append(places, len(out.Bytes)), append(out.Bytes, values.Text(row)...)
			if len(out.Bytes)-places[min(int(start-first), len(places)-1)] > vector.MaxLength {
				return vector.ErrTooLong
			}
		}
		from, to := places[start-first], places[end-1-first]+len(values.Text(int(end-1)))
		if to-from > vector.MaxLength {
			return vector.ErrTooLong
		}
		out.Data[i] = vector.Span(from, to-from)
	}
	return nil
}

// mode returns the first of the longest runs of each sorted range.
func mode(args []*vector.Vector, spans Spans, out *vector.Vector) error {
	compare := order.Comparer(args[0], args[0])
	rows := make([]int32, len(spans.Starts))
	for i, start := range spans.Starts {
		rows[i] = vector.NoRow
		longest := int32(0)
		for row := start; row < spans.Ends[i]; row++ {
			if compare(int(start), int(row)) != 0 {
				start = row
			}
			if row-start >= longest {
				rows[i], longest = start, row-start+1
			}
		}
	}
	out.GatherOrNull(args[0], rows)
	return nil
}

// quantiles lists the values that a percentile asks for: each lies a part of the way from one row to the next.
type quantiles struct {
	rows  []int32
	parts []float64
}

// interpolator replaces the rows of out by the quantiles of values.
type interpolator func(values *vector.Vector, q quantiles, out *vector.Vector) error

// percentile returns the computation of percentile_cont or, without an interpolator, of percentile_disc.
// Its arguments are a fraction or an array of them, and the sorted values.
func percentile(interpolate interpolator) func([]*vector.Vector, Spans, *vector.Vector) error {
	return func(args []*vector.Vector, spans Spans, out *vector.Vector) error {
		q, results, err := listQuantiles(args[0], spans, interpolate != nil, out)
		switch {
		case err != nil:
			return err
		case interpolate != nil:
			return interpolate(args[1], q, results)
		}
		results.GatherOrNull(args[1], q.rows)
		return nil
	}
}

// listQuantiles also returns the vector that is to hold them: out, or for arrays its elements.
func listQuantiles(fractions *vector.Vector, spans Spans, continuous bool, out *vector.Vector) (quantiles, *vector.Vector, error) {
	var q quantiles
	out.Resize(len(spans.Starts))
	for i, start := range spans.Starts {
		count := spans.Ends[i] - start
		source, from, to := fractions, int(start), int(start)+1
		switch missing := count <= 0 || fractions.IsNull(from); {
		case missing && fractions.Type.Array:
			out.SetNull(i)
			continue
		case missing:
			q.rows, q.parts = append(q.rows, vector.NoRow), append(q.parts, 0)
			continue
		case fractions.Type.Array:
			source = fractions.Elems
			from, to = vector.SpanBounds(fractions.Data[start])
			out.Data[i] = vector.Span(len(q.rows), to-from)
		}
		for ; from < to; from++ {
			if err := q.add(source, from, start, count, continuous); err != nil {
				return q, nil, err
			}
		}
	}
	if fractions.Type.Array {
		return q, out.Elems, nil
	}
	return q, out, nil
}

func (q *quantiles) add(fractions *vector.Vector, at int, start, count int32, continuous bool) error {
	row, part := int32(vector.NoRow), 0.0
	switch fraction := fractions.Floats()[at]; {
	case fractions.IsNull(at):
	case !(0 <= fraction && fraction <= 1):
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
	case continuous:
		var whole float64
		whole, part = math.Modf(fraction * float64(count-1))
		row = start + int32(whole)
	default:
		row = start + max(int32(math.Ceil(fraction*float64(count)))-1, 0)
	}
	q.rows, q.parts = append(q.rows, row), append(q.parts, part)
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
