package aggregate

import (
	"bytes"
	"unsafe"

	"github.com/minidb/minidb/internal/value/vector"
)

// Subset is some of a set of rows. It translates ranges of all the rows into ranges of its own.
type Subset struct {
	Rows    []int32
	dropped []bool
	before  []int32 // empty until counts is called
	parts   []Spans
}

// Choose makes the subset the rows that are not dropped. The flags must not change until the next call.
func (s *Subset) Choose(dropped []bool) {
	rows := vector.Sized(s.Rows, len(dropped))
	count := 0
	for row, drop := range dropped {
		rows[count] = int32(row)
		count += int(vector.BoolLane(!drop))
	}
	s.Rows, s.dropped, s.before = rows[:count], dropped, s.before[:0]
}

// counts returns, for each row and for the end, how many chosen rows precede it.
func (s *Subset) counts() []int32 {
	if len(s.before) == 0 {
		before, count := vector.Sized(s.before, len(s.dropped)+1), int32(0)
		for row, drop := range s.dropped {
			before[row] = count
			count += int32(vector.BoolLane(!drop))
		}
		s.before, before[len(s.dropped)] = before, count
	}
	return s.before
}

// Before returns how many chosen rows precede a row.
func (s *Subset) Before(row int32) int32 { return s.counts()[row] }

// Translate returns the places in Rows of the chosen rows in each range, valid until the next call.
func (s *Subset) Translate(parts []Spans) []Spans {
	if len(s.parts) != len(parts) {
		s.parts = make([]Spans, len(parts))
	}
	before := s.counts()
	for p, part := range parts {
		starts, ends := vector.Sized(s.parts[p].Starts, len(part.Starts)), vector.Sized(s.parts[p].Ends, len(part.Starts))
		for i, start := range part.Starts {
			starts[i], ends[i] = 0, 0
			if end := part.Ends[i]; start < end {
				starts[i], ends[i] = before[start], before[end]
			}
		}
		s.parts[p] = Spans{starts, ends}
	}
	return s.parts
}

// presentRows takes out the rows that have a NULL in a required column. Only the first columns may be of use.
type presentRows struct {
	required []int
	used     int
	subset   Subset
	dropped  []bool
	columns  []*vector.Vector
}

// choose reports whether any row is to be left out. If so, subset and columns hold the others.
func (p *presentRows) choose(columns []*vector.Vector) bool {
	var dropped []bool
	for _, i := range p.required {
		switch column := columns[i]; {
		case !column.HasNulls():
		case dropped == nil:
			dropped = column.Nulls
		default:
			p.dropped = vector.Sized(p.dropped, len(dropped))
			for row, null := range column.Nulls {
				p.dropped[row] = null || dropped[row]
			}
			dropped = p.dropped
		}
	}
	if dropped == nil {
		return false
	}
	p.subset.Choose(dropped)
	for i, column := range columns {
		if i == len(p.columns) {
			p.columns = append(p.columns, vector.New(column.Type))
		}
		p.columns[i].Gather(column, p.subset.Rows)
	}
	return true
}

// maskingAccumulator may be able to add the values of a column with NULLs to one group without first taking those out.
type maskingAccumulator interface {
	addPresent(group int, v *vector.Vector) bool
}

// maskingFold is a fold that makes its accumulator a maskingAccumulator.
type maskingFold[S any] interface {
	addPresent(state *S, v *vector.Vector) bool
}

func (a *foldAccumulator[S]) addPresent(group int, v *vector.Vector) bool {
	masking, ok := a.fold.(maskingFold[S])
	return ok && masking.addPresent(&a.states[group], v)
}

func countPresent(nulls []bool) int64 {
	return int64(bytes.Count(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nulls))), len(nulls)), []byte{0}))
}

type nullSkippingAccumulator struct {
	Accumulator
	present presentRows
	groups  []int32
}

func (a *nullSkippingAccumulator) Update(groups []int32, columns []*vector.Vector) error {
	columns = columns[:a.present.used]
	if !a.present.choose(columns) {
		return a.Accumulator.Update(groups, columns)
	}
	a.groups = vector.Sized(a.groups, len(a.present.subset.Rows))
	for i, row := range a.present.subset.Rows {
		a.groups[i] = groups[row]
	}
	return a.Accumulator.Update(a.groups, a.present.columns)
}

func (a *nullSkippingAccumulator) UpdateGroup(group int, columns []*vector.Vector, n int) error {
	columns = columns[:a.present.used]
	masking, ok := a.Accumulator.(maskingAccumulator)
	if ok && len(columns) == 1 && columns[0].Nulls != nil && masking.addPresent(group, columns[0]) {
		return nil
	}
	if a.present.choose(columns) {
		columns, n = a.present.columns, len(a.present.subset.Rows)
	}
	return a.Accumulator.UpdateGroup(group, columns, n)
}

func (a *nullSkippingAccumulator) Merge(other Accumulator, from, into []int32) error {
	return a.Accumulator.Merge(other.(*nullSkippingAccumulator).Accumulator, from, into)
}

type nullSkippingRanges struct {
	inner    Ranges
	present  presentRows
	skipping bool
}

func (r *nullSkippingRanges) Load(columns []*vector.Vector, n int) {
	columns = columns[:r.present.used]
	r.skipping = r.present.choose(columns)
	if r.skipping {
		columns, n = r.present.columns, len(r.present.subset.Rows)
	}
	r.inner.Load(columns, n)
}

func (r *nullSkippingRanges) Eval(parts []Spans, out *vector.Vector) error {
	return r.inner.Eval(r.translate(parts), out)
}

func (r *nullSkippingRanges) translate(parts []Spans) []Spans {
	if r.skipping {
		return r.present.subset.Translate(parts)
	}
	return parts
}

type nullSkippingFoldedRanges struct{ *nullSkippingRanges }

func (r nullSkippingFoldedRanges) Accumulate(parts []Spans, into Accumulator, groups []int32) error {
	return r.inner.(FoldedRanges).Accumulate(r.translate(parts), into.(*nullSkippingAccumulator).Accumulator, groups)
}
