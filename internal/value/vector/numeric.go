package vector

import (
	"cmp"
	"math/bits"
)

// A vector of numerics has one of three forms, and moves to a later one only when a value needs it:
//
//	narrow       one scale, and every value fits Data at it: 1.5 and 20.25 are 150 and 2025 at scale 2
//	wide         one scale, and every value fits the 38 digits of Data and High at it
//	own scales   Data and High, and a scale for each row: 1e19 and 0.33333333333333333333 would need 40 digits to share one
//
// The form never changes a value. Fast loops serve the narrow form, and decimal.At reads all three.

// The halves of 10^38, the least magnitude that is too large.
const limitHigh, limitLow = 0x4b3b4ca85a86c47a, 0x098a224000000000

// IsNarrow reports whether Data alone holds the values. For numerics that is the fast form:
// each is its lane divided by 10^Scale.
func (v *Vector) IsNarrow() bool { return v.High == nil }

// ScaleAt returns the scale of a numeric.
func (v *Vector) ScaleAt(row int) int {
	if v.Scales != nil {
		return int(v.Scales[row])
	}
	return int(v.Scale)
}

// EnsureScales returns Scales, after giving each numeric the shared scale as its own if it was absent.
func (v *Vector) EnsureScales() []int16 {
	if v.Scales == nil {
		v.EnsureHigh()
		v.Scales = make([]int16, v.Len())
		fill(v.Scales, int16(v.Scale))
		v.Scale = 0
	}
	return v.Scales
}

// Rescale raises the shared scale of a vector that the caller owns. If a value does not fit at it, the rows get their own scales.
func (v *Vector) Rescale(scale int8) { v.align(0, v.Len(), v.Scale, scale) }

// adoptNumerics brings the rows from first on, which were copied from src, to one form with those before them.
func (v *Vector) adoptNumerics(src *Vector, first int) {
	if v.High != nil && src.High == nil {
		for row := first; row < v.Len(); row++ {
			v.High[row] = v.Data[row] >> 63
		}
	}
	switch {
	case src.Scales != nil:
	case v.Scales != nil:
		fill(v.Scales[first:], int16(src.Scale))
	case first > 0 && src.Scale <= v.Scale:
		v.align(first, v.Len(), src.Scale, v.Scale)
	default:
		v.align(0, first, v.Scale, src.Scale)
	}
}

// align raises rows from to to from an old scale to a new one, which all other rows have already.
func (v *Vector) align(from, to int, oldScale, newScale int8) {
	v.Scale = newScale
	if oldScale == newScale {
		return
	}
	for row := from; row < to; row++ {
		if v.IsNull(row) {
			continue
		}
		high, low, fits := shiftLeft(v.HighAt(row), v.Data[row], int(newScale-oldScale))
		if !fits {
			fill(v.EnsureScales()[row:to], int16(oldScale))
			return
		}
		if v.High != nil || high != low>>63 {
			v.EnsureHigh()[row] = high
		}
		v.Data[row] = low
	}
}

// shiftLeft multiplies a 128-bit integer by 10^digits, and reports whether the product has at most 38 digits.
func shiftLeft(high, low int64, digits int) (productHigh, productLow int64, fits bool) {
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
	gap := b.ScaleAt(j) - a.ScaleAt(i)
	if gap < 0 {
		return -compareNumerics(b, j, a, i)
	}
	high, low, fits := shiftLeft(a.HighAt(i), a.Data[i], gap)
	if !fits {
		return int(a.HighAt(i)>>63 | 1)
	}
	return cmp.Or(cmp.Compare(high, b.HighAt(j)), cmp.Compare(uint64(low), uint64(b.Data[j])))
}
