package pattern

import (
	"sort"

	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/vector"
)

// frames finds the ends of frames of "n FOLLOWING". A nil one stands for UNBOUNDED FOLLOWING.
type frames struct {
	following *eval.Expr
	offsets   []int64
}

func newFrames(p *Program, env *eval.Env) (*frames, error) {
	if p.node.Following == nil {
		return nil, nil
	}
	following, err := eval.Compile(p.node.Following, p.input, env)
	return &frames{following: following}, err
}

func (f *frames) load(rows *vector.Batch) error {
	offsets, err := f.following.Eval(rows)
	if err != nil {
		return err
	}
	if offsets.HasNulls() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "frame ending offset must not be null")
	}
	f.offsets = offsets.Data
	for _, offset := range f.offsets {
		if offset < 0 {
			return sqlerr.New(sqlerr.InvalidFrameOffset, "frame ending offset must not be negative")
		}
	}
	return nil
}

func (f *frames) end(row, partitionEnd int) int {
	if f == nil || f.offsets[row] >= int64(partitionEnd-row) {
		return partitionEnd
	}
	return row + int(f.offsets[row]) + 1
}

// spans finds the rows that WITHIN lets an attempt see.
type spans struct {
	exprs           *eval.List
	sign            int // 1 if the keys ascend, -1 if they descend
	keys, deadlines *vector.Vector
	plain           bool           // keys are integers without NULLs
	horizon         *vector.Vector // the furthest key of the whole input
	previous        int            // the last answer, which the next is seldom far from
}

func newSpans(p *Program, env *eval.Env) (*spans, error) {
	within := p.node.Within
	if within == nil {
		return nil, nil
	}
	s := &spans{sign: 1}
	if p.node.OrderBy[0].Desc {
		s.sign = -1
	}
	var err error
	s.exprs, err = eval.CompileList([]plan.Expr{within.Key, within.Deadline}, p.input, env)
	return s, err
}

func (s *spans) load(rows *vector.Batch) error {
	result, err := s.exprs.Eval(rows)
	if err != nil {
		return err
	}
	s.keys, s.deadlines, s.previous = result.Cols[0], result.Cols[1], 0
	s.plain = s.keys.Type.OrdersAsInteger() && !s.keys.HasNulls()
	return nil
}

// covers reports whether row lies in the span of start.
func (s *spans) covers(start, row int) bool {
	if s.plain {
		// Complementing both sides mirrors the comparison for keys that descend.
		flip := int64(s.sign >> 1)
		return s.keys.Data[row]^flip < s.deadlines.Data[start]^flip
	}
	return !s.keys.IsNull(row) && !s.deadlines.IsNull(start) && s.sign*vector.Compare(s.keys, row, s.deadlines, start) < 0
}

// end returns the first row from start on, up to end, that lies outside the span of start.
func (s *spans) end(start, end int) int {
	from := min(max(s.previous, start), end)
	if from > start && !s.covers(start, from-1) {
		from = start
	}
	const stride = 16
	to := from + stride
	for ; to < end && s.covers(start, to-1); to += 2 * (to - start) {
		from = to
	}
	if to = min(to, end); s.plain && to-from <= stride {
		// Counting has no branch to mispredict.
		flip := int64(s.sign >> 1)
		deadline := s.deadlines.Data[start] ^ flip
		s.previous = from
		for _, key := range s.keys.Data[from:to] {
			s.previous += int(vector.BoolLane(key^flip < deadline))
		}
		return s.previous
	}
	s.previous = from + sort.Search(to-from, func(i int) bool { return !s.covers(start, from+i) })
	return s.previous
}

// expired reports whether the input as a whole has reached the deadline of a start row.
func (s *spans) expired(start int) bool {
	return s.horizon != nil && !s.horizon.IsNull(0) && s.sign*vector.Compare(s.horizon, 0, s.deadlines, start) >= 0
}
