package aggregate

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var errBigintRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")

// exactSum is the state of sum and avg over integers and numerics.
type exactSum struct {
	total      decimal.Int128
	count      int64
	scale      int8
	overflowed bool
}

func (s *exactSum) addDecimal(d decimal.Decimal, count int64) {
	switch sum := s.total.Add(d.Coef); {
	case s.count == 0:
		s.total, s.scale = d.Coef, d.Scale
	case s.scale == d.Scale && sum.Fits():
		s.total = sum
	case !s.total.Fits() || !d.Coef.Fits():
		s.overflowed = true
	default:
		rescaled, err := decimal.Add(decimal.Decimal{Coef: s.total, Scale: s.scale}, d)
		s.total, s.scale, s.overflowed = rescaled.Coef, rescaled.Scale, s.overflowed || err != nil
	}
	s.count += count
}

type exactSumFold struct{ average bool }

func (exactSumFold) add(states []exactSum, groups []int32, args []*vector.Vector) {
	v := args[0]
	if v.High != nil {
		for row, group := range groups {
			states[group].addDecimal(decimal.At(v, row), 1)
		}
		return
	}
	scale := v.Scale
	for row, lane := range v.Data[:len(groups)] {
		s := &states[groups[row]]
		if s.scale != scale {
			s.addDecimal(decimal.Decimal{Coef: decimal.Widen(lane), Scale: scale}, 1)
			continue
		}
		s.total = s.total.AddInt64(lane)
		s.count++
	}
}

func (exactSumFold) addRange(state *exactSum, args []*vector.Vector, from, to int) {
	v := args[0]
	if v.High != nil {
		for row := from; row < to; row++ {
			state.addDecimal(decimal.At(v, row), 1)
		}
		return
	}
	var sum halves
	for _, lane := range v.Data[from:to] {
		sum = sum.plus(lane)
	}
	state.addDecimal(sum.total(v.Scale), int64(to-from))
}

func (exactSumFold) addPresent(state *exactSum, v *vector.Vector) bool {
	if v.High != nil {
		return false
	}
	var sum halves
	nulls := v.Nulls[:len(v.Data)]
	for row, lane := range v.Data {
		sum = sum.plus(lane & (vector.BoolLane(nulls[row]) - 1))
	}
	if count := countPresent(nulls); count > 0 {
		state.addDecimal(sum.total(v.Scale), count)
	}
	return true
}

// halves sums the upper and the lower halves of lanes apart, which needs no carries for the 2^31 rows that a vector can have.
type halves struct{ high, low int64 }

func (h halves) plus(lane int64) halves {
	return halves{h.high + lane>>32, h.low + int64(uint32(lane))}
}

func (h halves) total(scale int8) decimal.Decimal {
	return decimal.Decimal{Coef: decimal.Int128{Hi: h.high >> 32, Lo: uint64(h.high) << 32}.AddInt64(h.low), Scale: scale}
}

func (exactSumFold) subtractPrefixes(states []exactSum, sums []int64, spans Spans, scale int8) {
	for i, start := range spans.Starts {
		states[i] = exactSum{}
		if end := spans.Ends[i]; start < end {
			states[i] = exactSum{total: decimal.Widen(sums[end] - sums[start]), count: int64(end - start), scale: scale}
		}
	}
}

func (exactSumFold) remove(state *exactSum, args []*vector.Vector, row int) {
	state.addDecimal(decimal.At(args[0], row).Neg(), -1)
}

func (exactSumFold) merge(into, later *exactSum) {
	if later.count > 0 {
		into.addDecimal(decimal.Decimal{Coef: later.total, Scale: later.scale}, later.count)
		into.overflowed = into.overflowed || later.overflowed
	}
}

func (f exactSumFold) finish(states []exactSum, out *vector.Vector) error {
	decimal.Prepare(out, len(states))
	for i := range states {
		switch s := &states[i]; {
		case s.count == 0:
			out.SetNull(i)
		case !f.average && s.total.IsInt64() && s.scale == out.Scale && out.High == nil && !s.overflowed:
			out.Data[i] = int64(s.total.Lo)
		default:
			if err := f.finishOne(s, out, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f exactSumFold) finishOne(s *exactSum, out *vector.Vector, row int) (err error) {
	result := decimal.Decimal{Coef: s.total, Scale: s.scale}
	switch {
	case out.Type.Kind == types.Int8Kind:
		return errBigintRange
	case s.overflowed || !s.total.Fits():
		return decimal.ErrOverflow
	case f.average:
		if result, err = decimal.Div(result, decimal.FromInt(s.count), out.Type.Scale); err != nil {
			return err
		}
	}
	return decimal.Set(out, row, result)
}
