package vector

import (
	"cmp"
	"math/bits"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// ErrNumericOverflow reports numerics that do not fit 38 digits at the scale that they must share.
var ErrNumericOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format").
	WithDetail("The numeric values of a column share one scale, and hold at most %d digits at it.", types.MaxPrecision).
	WithHint("Round the values, or compute in double precision.")

// The halves of 10^38, the least magnitude that is too large.
const limitHigh, limitLow = 0x4b3b4ca85a86c47a, 0x098a224000000000

// IsNarrow reports whether Data alone holds the values. For numerics that is the fast form:
// each is its lane divided by 10^Scale.
func (v *Vector) IsNarrow() bool { return v.High == nil }

// Rescale raises the scale of a numeric vector that the caller owns.
func (v *Vector) Rescale(scale int8) error {
	err := v.scaleUp(0, v.Len(), scale-v.Scale)
	v.Scale = scale
	return err
}

func (v *Vector) adoptNumerics(src *Vector, first int) error {
	if v.High != nil && src.High == nil {
		for row := first; row < v.Len(); row++ {
			v.High[row] = v.Data[row] >> 63
		}
	}
	if first > 0 && src.Scale <= v.Scale {
		return v.scaleUp(first, v.Len(), v.Scale-src.Scale)
	}
	err := v.scaleUp(0, first, src.Scale-v.Scale)
	v.Scale = src.Scale
	return err
}

func (v *Vector) scaleUp(from, to int, digits int8) error {
	if digits == 0 {
		return nil
	}
	for row := from; row < to; row++ {
		if v.IsNull(row) {
			continue
		}
		high, low, fits := shiftLeft(v.HighAt(row), v.Data[row], digits)
		if !fits {
			return ErrNumericOverflow
		}
		if v.High != nil || high != low>>63 {
			v.EnsureHigh()[row] = high
		}
		v.Data[row] = low
	}
	return nil
}

// shiftLeft multiplies a 128-bit integer by 10^digits, and reports whether the product has at most 38 digits.
func shiftLeft(high, low int64, digits int8) (productHigh, productLow int64, fits bool) {
	hi, lo := uint64(high), uint64(low)
	if high < 0 {
		hi, lo = negate(hi, lo)
	}
	for ; digits > 0; digits -= min(digits, wordDigits) {
		factor := wordPowers[min(digits, wordDigits)]
		var lost, carry uint64
		lost, hi = bits.Mul64(hi, factor)
		carry, lo = bits.Mul64(lo, factor)
		hi, carry = bits.Add64(hi, carry, 0)
		if lost != 0 || carry != 0 || hi > limitHigh || hi == limitHigh && lo >= limitLow {
			return 0, 0, false
		}
	}
	if high < 0 {
		hi, lo = negate(hi, lo)
	}
	return int64(hi), int64(lo), true
}

const wordDigits = 19

var wordPowers = [wordDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func negate(hi, lo uint64) (uint64, uint64) {
	lo, borrow := bits.Sub64(0, lo, 0)
	hi, _ = bits.Sub64(0, hi, borrow)
	return hi, lo
}

func compareNumerics(a *Vector, i int, b *Vector, j int) int {
	if a.Scale > b.Scale {
		return -compareNumerics(b, j, a, i)
	}
	high, low, fits := shiftLeft(a.HighAt(i), a.Data[i], b.Scale-a.Scale)
	if !fits {
		return int(a.HighAt(i)>>63 | 1)
	}
	return cmp.Or(cmp.Compare(high, b.HighAt(j)), cmp.Compare(uint64(low), uint64(b.Data[j])))
}
