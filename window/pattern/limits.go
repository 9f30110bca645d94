package pattern

import (
	"cmp"
	"math"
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

// span limits each attempt by the first ordering key: a WITHIN clause, or one that the conditions imply.
type span struct {
	plan.Within
	inclusive  bool // a key equal to the deadline is inside
	keepsFirst bool // the start row is inside, whatever its key
}

// spans finds the ends of spans in a block.
type spans struct {
	span
	key, deadline *eval.Expr
	sign          int            // 1 if the keys ascend, -1 if they descend
	horizon       *vector.Vector // the furthest key of the whole input

	rows, oneRow    *vector.Batch
	keys, deadlines *vector.Vector // deadlines is nil if computing one of them overflows
	plain           bool           // both are there, as integers without NULLs
}

func newSpans(p *Program, env *eval.Env) (*spans, error) {
	if p.span == nil {
		return nil, nil
	}
	s := &spans{span: *p.span, sign: 1, oneRow: newBatch(p.input)}
	if p.node.OrderBy[0].Desc {
		s.sign = -1
	}
	var err error
	if s.key, err = eval.Compile(s.Key, p.input, env); err != nil {
		return nil, err
	}
	s.deadline, err = eval.Compile(s.Deadline, p.input, env)
	return s, err
}

func (s *spans) load(rows *vector.Batch) (err error) {
	if s.keys, err = s.key.Eval(rows); err != nil {
		return err
	}
	if s.deadlines, err = s.deadline.Eval(rows); isDataError(err) {
		s.deadlines, err = nil, nil
	}
	s.rows, s.plain = rows, s.deadlines != nil && s.keys.Type.OrdersAsInteger() && !s.keys.HasNulls()
	return err
}

// deadlineOf returns nil for a deadline that overflows, since it lies beyond every key.
func (s *spans) deadlineOf(start int) (deadlines *vector.Vector, row int) {
	if s.deadlines != nil {
		return s.deadlines, start
	}
	s.oneRow.View(s.rows, start, start+1)
	if deadline, err := s.deadline.Eval(s.oneRow); err == nil {
		return deadline, 0
	}
	return nil, 0
}

// covers reports whether a row lies in the span of start, which is not after it.
func (s *spans) covers(start, row int) bool {
	var order int
	switch {
	case row == start && s.keepsFirst:
		return true
	case s.plain:
		order = cmp.Compare(s.keys.Data[row], s.deadlines.Data[start])
	case s.keys.IsNull(start) || s.keys.IsNull(row):
		return false
	default:
		deadlines, at := s.deadlineOf(start)
		if deadlines == nil {
			return true
		}
		order = vector.Compare(s.keys, row, deadlines, at)
	}
	return s.sign*order < int(vector.BoolLane(s.inclusive))
}

// end returns the first row from start on, up to end, that lies outside the span of start.
func (s *spans) end(start, end int) int {
	switch {
	case start >= end || s.covers(start, end-1):
		return end
	case s.plain:
		return start + max(s.countInside(s.keys.Data[start:end], s.deadlines.Data[start]), int(vector.BoolLane(s.keepsFirst)))
	}
	return start + sort.Search(end-start, func(i int) bool { return !s.covers(start, start+i) })
}

// countInside is a binary search without branches on the keys, the last of which is outside.
func (s *spans) countInside(keys []int64, deadline int64) int {
	// Complementing both sides mirrors the comparison for keys that descend.
	flip := int64(s.sign >> 1)
	last := deadline ^ flip
	if !s.inclusive {
		if last == math.MinInt64 {
			return 0
		}
		last--
	}
	// A span is usually far shorter than the rest of its partition.
	n := 32
	for n < len(keys) && keys[n-1]^flip <= last {
		n *= 4
	}
	inside := 0
	for n = min(n, len(keys)); n > 1; n -= n / 2 {
		inside += n / 2 & -int(vector.BoolLane(keys[inside+n/2-1]^flip <= last))
	}
	return inside
}

// expired reports whether the input as a whole has reached the deadline of a start row.
func (s *spans) expired(start int) bool {
	deadlines, at := s.deadlineOf(start)
	return deadlines != nil && s.horizon != nil && !s.horizon.IsNull(0) && s.sign*vector.Compare(s.horizon, 0, deadlines, at) >= 0
}
