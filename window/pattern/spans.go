package pattern

import (
	"cmp"
	"sort"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/window/pattern/operand"
)

// span limits each attempt by the first ordering key: a WITHIN clause, or one that the conditions imply.
type span struct {
	plan.Within
	source     plan.Expr // the conjunct that implies it, or nil
	inclusive  bool      // a key equal to the deadline is inside
	keepsFirst bool      // the start row is inside, whatever its key
}

// offset returns how far every deadline's lane is from its key's, if that is constant and small.
func (s *span) offset() (int64, bool) {
	sum, ok := s.Deadline.(*plan.Call)
	if !ok || sum.Func.Name != "+" && sum.Func.Name != "-" || len(sum.Args) != 2 ||
		!plan.SameExpr(sum.Args[0], s.Key) || !isLength(sum.Args[1]) {
		return 0, false
	}
	length := sum.Args[1].(*plan.Const).Value
	switch key := s.Key.Type(); {
	case length.Type.IsInteger():
		return length.Lane, (key.IsInteger() || key.Is(types.DateKind)) && length.Lane < safeLane
	case !length.Type.Is(types.IntervalKind) || sum.Type().Kind != key.Kind:
		return 0, false
	case key.Is(types.TimestampKind) || key.Is(types.TimestampTZKind):
		// Months vary in length, and so do days in a time zone.
		months, days := vector.UnpackMonthsDays(length.High)
		micros, ok := vector.IntervalMicros(length.High, length.Lane)
		return micros, ok && micros < safeLane && months == 0 && (days == 0 || key.Kind == types.TimestampKind)
	}
	return 0, false
}

// safeLane bounds the lanes that are not infinite, and whose sums cannot overflow.
const safeLane = 1 << 61

// spans finds the ends of spans in a block.
type spans struct {
	span
	key, deadline *eval.Expr
	sign          int   // 1 if the keys ascend, -1 if they descend
	step          int64 // the offset, if hasStep
	hasStep       bool

	horizonKey, deadlineAsKey *eval.Expr // the first reads horizonRow, and the second has its type
	horizonRow                *vector.Batch
	horizon                   *vector.Vector // the furthest key of the whole input, or nil
	ended                     bool           // every deadline has been reached

	rows, oneRow    *vector.Batch
	keys, deadlines *vector.Vector           // deadlines is nil if step serves, or if computing one of them overflows
	last            struct{ start, end int } // the latest answer of end
	plain           bool                     // the keys are integers without NULLs
}

func newSpans(limit *span, q *operand.Query, env *eval.Env) (*spans, error) {
	order := q.Node.OrderBy[0]
	keyColumn := []plan.Column{order.Column}
	s := &spans{span: *limit, sign: 1, oneRow: operand.NewBatch(q.Input), horizonRow: operand.NewBatch(keyColumn)}
	s.horizonRow.Len = 1
	if order.Desc {
		s.sign = -1
	}
	s.step, s.hasStep = s.offset()
	asKey := s.Deadline
	if keyType := order.Column.Type.Base(); asKey.Type().Base() != keyType {
		cast, err := function.Cast(asKey.Type(), keyType, function.Explicit)
		if err != nil {
			return nil, err
		}
		asKey = &plan.Call{Func: cast, Args: []plan.Expr{asKey}}
	}
	var errs [4]error
	s.key, errs[0] = eval.Compile(s.Key, q.Input, env)
	s.horizonKey, errs[1] = eval.Compile(s.Key, keyColumn, env)
	s.deadline, errs[2] = eval.Compile(s.Deadline, q.Input, env)
	s.deadlineAsKey, errs[3] = eval.Compile(asKey, q.Input, env)
	return s, cmp.Or(errs[:]...)
}

func (s *spans) load(rows *vector.Batch) (err error) {
	if s.keys, err = s.key.Eval(rows); err != nil {
		return err
	}
	s.last.end = 0
	s.rows, s.deadlines, s.plain = rows, nil, s.keys.Type.OrdersAsInteger() && !s.keys.HasNulls()
	if s.plain && s.hasStep {
		return nil
	}
	s.deadlines, err = s.deadline.Eval(rows)
	if operand.IsDataError(err) {
		s.deadlines, err = nil, nil
	}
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

// ascending returns a lane that grows with the rows: complementing mirrors the order of keys that descend.
func (s *spans) ascending(lane int64) int64 { return lane ^ int64(s.sign>>1) }

// firstOutside returns the least ascending key that lies outside the span of start, if integers can tell.
func (s *spans) firstOutside(start int) (key int64, ok bool) {
	switch {
	case !s.plain:
		return 0, false
	case s.hasStep:
		key = s.ascending(s.keys.Data[start])
		return key + s.step + vector.BoolLane(s.inclusive), -safeLane < key && key < safeLane
	case s.deadlines == nil:
		return 0, false
	}
	key = s.ascending(s.deadlines.Data[start])
	return key + vector.BoolLane(s.inclusive), key < safeLane
}

// covers reports whether a row lies in the span of start, which is not after it.
func (s *spans) covers(start, row int) bool {
	if row == start && s.keepsFirst {
		return true
	}
	if outside, ok := s.firstOutside(start); ok {
		return s.ascending(s.keys.Data[row]) < outside
	}
	return !s.keys.IsNull(start) && !s.keys.IsNull(row) && s.precedesDeadline(s.keys, row, start)
}

func (s *spans) precedesDeadline(keys *vector.Vector, row, start int) bool {
	deadlines, at := s.deadlineOf(start)
	return deadlines == nil || s.sign*vector.Compare(keys, row, deadlines, at) < int(vector.BoolLane(s.inclusive))
}

// end returns the first row from start on, up to end, that lies outside the span of start.
func (s *spans) end(start, end int) int {
	outside, ok := s.firstOutside(start)
	if !ok || start >= end {
		return start + sort.Search(end-start, func(i int) bool { return !s.covers(start, start+i) })
	}
	// The span of a later start ends no sooner, and mostly a row or two later.
	keys, row := s.keys.Data[:end], start
	if s.last.start <= start && start < s.last.end {
		row = min(s.last.end, end)
	}
	if row+nearRows < end && s.ascending(keys[row+nearRows]) >= outside {
		for _, key := range (*[nearRows]int64)(keys[row:]) {
			row += int(vector.BoolLane(s.ascending(key) < outside))
		}
	} else if row < end && s.ascending(keys[end-1]) >= outside {
		row += s.countInside(keys[row:], outside)
	} else {
		row = end
	}
	s.last.start, s.last.end = start, row
	return max(row, start+int(vector.BoolLane(s.keepsFirst)))
}

const nearRows = 4

// countInside is a binary search without branches on the keys, the last of which is outside.
func (s *spans) countInside(keys []int64, outside int64) int {
	// A span is usually far shorter than the rest of its partition.
	n := 32
	for n < len(keys) && s.ascending(keys[n-1]) < outside {
		n *= 4
	}
	inside := 0
	for n = min(n, len(keys)); n > 1; n -= n / 2 {
		inside += n / 2 & -int(vector.BoolLane(s.ascending(keys[inside+n/2-1]) < outside))
	}
	return inside
}

// setHorizon gives a value of the first ordering key that the input as a whole has reached, or NULL.
func (s *spans) setHorizon(key vector.Value) error {
	s.horizon = nil
	if key.Null {
		return nil
	}
	if err := s.horizonRow.Cols[0].Fill(key, 1); err != nil {
		return err
	}
	var err error
	s.horizon, err = s.horizonKey.Eval(s.horizonRow)
	return err
}

// expired reports whether the input as a whole has reached the deadline of a start row.
func (s *spans) expired(start int) bool {
	if s.ended || s.horizon == nil {
		return s.ended
	}
	if outside, ok := s.firstOutside(start); ok {
		return s.ascending(s.horizon.Data[0]) >= outside
	}
	return !s.precedesDeadline(s.horizon, 0, start)
}

// lowerToDeadline makes a value of the first ordering key no later than that at which the span of start expires.
// NULL stands for never. The keys ascend.
func (s *spans) lowerToDeadline(earliest *vector.Value, start int) {
	keyType := s.horizonRow.Cols[0].Type
	if outside, ok := s.firstOutside(start); ok && sameLane(s.Key.Type(), keyType) {
		if earliest.Null || outside < earliest.Lane {
			*earliest = vector.Value{Type: keyType, Lane: outside}
		}
		return
	}
	// A deadline that the key's type cannot hold never comes. One that it rounds comes no later than the first key past it.
	s.oneRow.View(s.rows, start, start+1)
	deadline, err := s.deadlineAsKey.Eval(s.oneRow)
	if err != nil {
		return
	}
	known, err := earliest.Vector()
	if err != nil || earliest.Null || vector.Compare(deadline, 0, known, 0) < 0 {
		*earliest = deadline.Value(0)
	}
}
