package aggregate

import (
	"math/big"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var errBigintRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")

// exactSum is the state of sum and avg over integers and numerics. It never rounds, so neither the order of the rows
// nor the removal of one from a window's frame can change a result: what does not fit total at its scale is kept in rest.
type exactSum struct {
	total decimal.Int128
	tally tally
	rest  *bigSum
}

// tally holds a count of rows above a scale. One word for both keeps a state within half a cache line,
// which makes a sum over many groups markedly faster.
type tally int64

const (
	scaleBits       = 14 // enough for decimal.MaxScale
	oneRow    tally = 1 << scaleBits
)

func newTally(count int64, scale int) tally { return tally(count)*oneRow + tally(scale) }

func (t tally) count() int64 { return int64(t >> scaleBits) }
func (t tally) scale() int   { return int(t & (oneRow - 1)) }

// bigSum is coef divided by 10^scale. It never changes, so that copies of a state may share it. Nil is zero.
type bigSum struct {
	coef  *big.Int
	scale int
}

func (a *bigSum) plus(b *bigSum) *bigSum {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.scale > b.scale:
		return b.plus(a)
	}
	coef := new(big.Int).Mul(a.coef, decimal.BigPow10(b.scale-a.scale))
	return &bigSum{coef.Add(coef, b.coef), b.scale}
}

func (s *exactSum) inPlace() decimal.Decimal {
	return decimal.Decimal{Coef: s.total, Scale: s.tally.scale()}
}

func (s *exactSum) whole() *bigSum { return s.rest.plus(&bigSum{s.total.Big(), s.tally.scale()}) }

func (s *exactSum) addDecimal(d decimal.Decimal, count int64) {
	sum, exact := decimal.AddExactly(s.inPlace(), d)
	if !exact {
		s.rest, sum = s.whole(), d
	}
	s.total, s.tally = sum.Coef, newTally(s.tally.count()+count, sum.Scale)
}

type exactSumFold struct{ average bool }

func (exactSumFold) add(states []exactSum, groups []int32, args []*vector.Vector) {
	v := args[0]
	if !v.IsNarrow() {
		for row, group := range groups {
			states[group].addDecimal(decimal.At(v, row), 1)
		}
		return
	}
	scale := int(v.Scale)
	for row, lane := range v.Data[:len(groups)] {
		s := &states[groups[row]]
		if s.tally.scale() != scale {
			s.addDecimal(decimal.Decimal{Coef: decimal.Widen(lane), Scale: scale}, 1)
			continue
		}
		s.total = s.total.AddInt64(lane)
		s.tally += oneRow
	}
}

func (exactSumFold) addRange(state *exactSum, args []*vector.Vector, from, to int) {
	v := args[0]
	if !v.IsNarrow() {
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
	if !v.IsNarrow() {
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
	return decimal.Decimal{Coef: decimal.Int128{Hi: h.high >> 32, Lo: uint64(h.high) << 32}.AddInt64(h.low), Scale: int(scale)}
}

func (exactSumFold) subtractPrefixes(states []exactSum, sums []int64, spans Spans, scale int8) {
	for i, start := range spans.Starts {
		states[i] = exactSum{}
		if end := spans.Ends[i]; start < end {
			states[i] = exactSum{total: decimal.Widen(sums[end] - sums[start]), tally: newTally(int64(end-start), int(scale))}
		}
	}
}

func (exactSumFold) remove(state *exactSum, args []*vector.Vector, row int) {
	state.addDecimal(decimal.At(args[0], row).Neg(), -1)
}

func (exactSumFold) merge(into, later *exactSum) {
	if later.tally.count() > 0 {
		into.addDecimal(later.inPlace(), later.tally.count())
		into.rest = into.rest.plus(later.rest)
	}
}

func (f exactSumFold) finish(states []exactSum, out *vector.Vector) error {
	decimal.Prepare(out, len(states))
	for i := range states {
		switch s := &states[i]; {
		case s.tally.count() == 0:
			out.SetNull(i)
		case !f.average && s.total.IsInt64() && s.tally.scale() == int(out.Scale) && out.IsNarrow() && s.rest == nil:
			out.Data[i] = int64(s.total.Lo)
		case out.Type.Kind == types.Int8Kind:
			return errBigintRange
		default:
			result, err := f.result(s, out.Type.Scale)
			if err != nil {
				return err
			}
			decimal.Set(out, i, result)
		}
	}
	return nil
}

// result rounds the sum, or the average, to a numeric.
func (f exactSumFold) result(s *exactSum, minScale int8) (sum decimal.Decimal, err error) {
	sum = s.inPlace()
	if s.rest != nil || !s.total.Fits() {
		whole := s.whole()
		sum, err = decimal.FromBig(whole.coef, whole.scale)
		if err != nil && f.average {
			// The sum is too large, which its average cannot be.
			quotient := new(big.Int).Mul(whole.coef, decimal.BigPow10(decimal.MaxDigits))
			return decimal.FromBig(quotient.Quo(quotient, big.NewInt(s.tally.count())), whole.scale+decimal.MaxDigits)
		}
	}
	if err != nil || !f.average {
		return sum, err
	}
	return decimal.Div(sum, decimal.FromInt(s.tally.count()), minScale)
}
