package window

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// shift is lag and lead.
type shift struct {
	*geometry
	sense    int64 // -1 for lag
	value    *lookup
	fallback *lookup // nil if it is NULL

	offsets  *operands // nil if the offset is constant
	distance int64     // the constant offset, forward

	absent   *operands // whether the value is NULL, under IGNORE NULLS
	present  aggregate.Subset
	dropped  []bool
	rows     []int32
	lacking  []int32
	out      *vector.Vector
	defaults *vector.Vector
	both     *vector.Vector
}

func newShift(call *plan.WindowCall, g *geometry, input []plan.Column, env *eval.Env) (s *shift, err error) {
	t := call.Output.Type
	s = &shift{geometry: g, sense: 1, out: vector.New(t), defaults: vector.New(t), both: vector.New(t)}
	if call.Func == plan.Lag {
		s.sense = -1
	}
	s.distance = s.sense
	if len(call.Args) > 1 {
		if offset, ok := call.Args[1].(*plan.Const); ok && !offset.Value.Null {
			s.distance = s.forward(offset.Value.Lane)
		} else {
			s.offsets, err = newOperands(input, env, call.Args[1])
		}
		if err != nil {
			return nil, err
		}
	}
	if len(call.Args) > 2 && !plan.IsNullConstant(call.Args[2]) {
		s.fallback, err = newLookup(input, env, call.Args[2])
		if err != nil {
			return nil, err
		}
	}
	if call.IgnoreNulls {
		s.absent, err = newOperands(input, env, &plan.IsNull{Operand: call.Args[0]})
		if err != nil {
			return nil, err
		}
	}
	s.value, err = newLookup(input, env, call.Args[0])
	return s, err
}

// forward returns how far ahead an offset points, cut to what no block exceeds.
func (s *shift) forward(offset int64) int64 {
	return s.sense * min(max(offset, -math.MaxInt32), math.MaxInt32)
}

func (s *shift) needs() needs {
	if s.offsets != nil {
		return needsWhole
	}
	return needsNeighbours
}

func (s *shift) prepare() error {
	s.value.load(s.Rows)
	if s.fallback != nil {
		s.fallback.load(s.Rows)
	}
	if s.offsets != nil {
		s.offsets.load(s.Rows)
	}
	if s.absent == nil {
		return nil
	}
	s.absent.load(s.Rows)
	absent, err := s.absent.between(0, s.Rows.Len)
	if err != nil {
		return err
	}
	s.dropped = vector.Sized(s.dropped, s.Rows.Len)
	for row, lane := range absent[0].Data {
		s.dropped[row] = lane != 0
	}
	s.present.Choose(s.dropped)
	return nil
}

// target returns the row that lies a distance from another, which may be outside the block.
func (s *shift) target(row int, distance int64) int64 {
	if s.absent == nil || distance == 0 {
		return int64(row) + distance
	}
	place := int64(s.present.Before(int32(row))) + distance
	if distance > 0 {
		place = int64(s.present.Before(int32(row+1))) + distance - 1
	}
	switch {
	case place < 0:
		return -1
	case place >= int64(len(s.present.Rows)):
		return int64(s.Rows.Len)
	}
	return int64(s.present.Rows[place])
}

func (s *shift) settled() int {
	return firstRowWhere(s.Rows.Len, func(row int) bool { return s.target(row, s.distance) >= int64(s.Rows.Len) })
}

func (s *shift) firstNeeded(row int) int {
	needed := max(min(s.target(row, s.distance), int64(row)), 0)
	if s.absent != nil && s.present.Before(int32(row)) == 0 {
		return row
	}
	return int(needed)
}

func (*shift) drop(int) error { return nil }

func (s *shift) eval(from, to int) (*vector.Vector, error) {
	s.rows = vector.Sized(s.rows, to-from)
	var offsets *vector.Vector
	if s.offsets != nil {
		columns, err := s.offsets.between(from, to)
		if err != nil {
			return nil, err
		}
		offsets = columns[0]
	}
	s.findRows(from, offsets)
	if err := s.value.at(s.rows, s.out); err != nil || s.fallback == nil {
		return s.out, err
	}
	return s.out, s.fillDefaults(from, offsets)
}

func (s *shift) findRows(from int, offsets *vector.Vector) {
	rows, starts, distance := s.rows, s.Starts, s.distance
	if offsets == nil && s.absent == nil {
		shiftRows(rows, from, distance, starts)
		return
	}
	for i, partition := range s.partitions()[from:][:len(rows)] {
		target := int64(-1)
		if offsets == nil {
			target = s.target(from+i, distance)
		} else if !offsets.IsNull(i) {
			target = s.target(from+i, s.forward(offsets.Data[i]))
		}
		if start := starts[partition]; uint64(target-int64(start)) >= uint64(starts[partition+1]-start) {
			target = vector.NoRow
		}
		rows[i] = int32(target)
	}
}

// shiftRows lists the row at a distance from each row from first on, and then strikes out those in other partitions.
func shiftRows(rows []int32, first int, distance int64, starts []int32) {
	for i := range rows {
		rows[i] = int32(int64(first+i) + distance)
	}
	from, to := int64(first), int64(first+len(rows))
	next, _ := slices.BinarySearch(starts, int32(first+1))
	for ; int64(starts[next-1]) < to; next++ {
		start, end := int64(starts[next-1]), int64(starts[next])
		if distance < 0 {
			end = min(end, start-distance)
		} else {
			start = max(start, end-distance)
		}
		for row := max(start, from); row < min(end, to); row++ {
			rows[row-from] = vector.NoRow
		}
	}
}

func (s *shift) fillDefaults(from int, offsets *vector.Vector) error {
	s.lacking = s.lacking[:0]
	for i, row := range s.rows {
		s.rows[i] = int32(i)
		if row == vector.NoRow && (offsets == nil || !offsets.IsNull(i)) {
			s.rows[i] = int32(len(s.rows) + len(s.lacking))
			s.lacking = append(s.lacking, int32(from+i))
		}
	}
	if len(s.lacking) == 0 {
		return nil
	}
	if err := s.fallback.at(s.lacking, s.defaults); err != nil {
		return err
	}
	s.both.Reset()
	for _, v := range []*vector.Vector{s.out, s.defaults} {
		if err := s.both.Append(v); err != nil {
			return err
		}
	}
	s.out.Gather(s.both, s.rows)
	return nil
}
