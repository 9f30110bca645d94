package window

import (
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// selection is the rows of a block that pass a filter, with the values of some expressions on them.
//
// A row that is in no frame must raise no error. So if the block as a whole fails, the selection is made anew
// for each list of frames, from only the rows that they cover.
type selection struct {
	filter, values *operands // filter is nil if every row passes

	columns []*vector.Vector
	n       int // the number of selected rows
	partial bool
	subset  aggregate.Subset // if partial

	tried, failed bool
	dropped       []bool
	depths        []int32
}

func newSelection(input []plan.Column, env *eval.Env, filter plan.Expr, values ...plan.Expr) (s *selection, err error) {
	s = &selection{}
	if filter != nil {
		s.filter, err = newOperands(input, env, filter)
		if err != nil {
			return nil, err
		}
	}
	s.values, err = newOperands(input, env, values...)
	return s, err
}

func (s *selection) load(rows *vector.Batch) {
	if s.filter != nil {
		s.filter.load(rows)
	}
	s.values.load(rows)
	s.tried = false
}

// cover returns the frames as ranges of the selected rows, and whether those have changed since the last call.
func (s *selection) cover(parts []aggregate.Spans) (_ []aggregate.Spans, changed bool, _ error) {
	if !s.tried {
		s.partial, s.tried, changed = false, true, true
		s.failed = s.evaluate() != nil
	}
	if s.failed {
		s.keepCovered(parts)
		if err := s.evaluate(); err != nil {
			return nil, false, err
		}
	}
	if s.partial {
		parts = s.subset.Translate(parts)
	}
	return parts, changed || s.failed, nil
}

func (s *selection) keepCovered(parts []aggregate.Spans) {
	n := s.values.rows.Len
	s.depths, s.dropped = vector.Sized(s.depths, n+1), vector.Sized(s.dropped, n)
	clear(s.depths)
	for _, part := range parts {
		for i, start := range part.Starts {
			if end := part.Ends[i]; start < end {
				s.depths[start]++
				s.depths[end]--
			}
		}
	}
	var depth int32
	for row := range s.dropped {
		depth += s.depths[row]
		s.dropped[row] = depth == 0
	}
	s.subset.Choose(s.dropped)
	s.partial = true
}

// evaluate applies the filter to the rows selected so far, and computes the values of those that pass.
func (s *selection) evaluate() error {
	if s.filter != nil {
		passed, err := s.evaluateSelected(s.filter)
		if err != nil {
			return err
		}
		s.dropFailing(passed[0])
	}
	var err error
	s.columns, err = s.evaluateSelected(s.values)
	return err
}

func (s *selection) evaluateSelected(o *operands) ([]*vector.Vector, error) {
	if s.partial {
		s.n = len(s.subset.Rows)
		return o.listed(s.subset.Rows)
	}
	s.n = o.rows.Len
	return o.between(0, s.n)
}

func (s *selection) dropFailing(passed *vector.Vector) {
	s.dropped = vector.Sized(s.dropped, s.values.rows.Len)
	for i, lane := range passed.Data {
		row := i
		if s.partial {
			row = int(s.subset.Rows[i])
		}
		s.dropped[row] = lane == 0 || passed.IsNull(i)
	}
	s.partial = slices.Contains(s.dropped, true)
	if s.partial {
		s.subset.Choose(s.dropped)
	}
}
