package aggregate

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// listing is the method of the aggregates that need all of a group's rows side by side.
type listing struct {
	args    []types.Type
	compute computeLists
}

// computeLists replaces the rows of out by a result for each span of the arguments' rows.
type computeLists func(args []*vector.Vector, spans Spans, out *vector.Vector) error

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

// reservingRanges asks for room before it strings texts together, since its rows may all share one long text.
type reservingRanges struct {
	Ranges
	env   *function.Env
	bytes int64 // beyond what the rows hold, which their holder has charged
}

func (r *reservingRanges) Load(columns []*vector.Vector, n int) {
	r.Ranges.Load(columns, n)
	r.bytes = 0
	for _, column := range columns {
		r.bytes += column.Width(0, n) - int64(len(column.Bytes))
	}
}

func (r *reservingRanges) Eval(parts []Spans, out *vector.Vector) error {
	if err := r.env.Reserve(r.bytes); err != nil {
		return err
	}
	return r.Ranges.Eval(parts, out)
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
