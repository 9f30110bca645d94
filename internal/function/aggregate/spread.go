package aggregate

import (
	"math/big"
	"math/bits"

	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/vector"
)

// exactMoments is the state of the variances of integers and numerics: the count, the sum and the sum of squares.
// Values that fit a lane and have the scale at hand are summed in place, and the rest in big numbers.
type exactMoments struct {
	count   int64
	sum     decimal.Int128
	squares [3]uint64 // the lowest word first
	scale   int8
	rest    *bigMoments
}

// bigMoments never changes, so that copies of a state may share it. Nil is zero.
type bigMoments struct {
	sum, squares *big.Int
	scale        int
}

func (a *bigMoments) plus(b *bigMoments) *bigMoments {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.scale > b.scale:
		return b.plus(a)
	}
	factor := decimal.BigPow10(b.scale - a.scale)
	sum, squares := new(big.Int).Mul(a.sum, factor), new(big.Int).Mul(a.squares, factor)
	squares.Mul(squares, factor)
	return &bigMoments{sum.Add(sum, b.sum), squares.Add(squares, b.squares), b.scale}
}

// whole returns all that the state has taken.
func (m *exactMoments) whole() *bigMoments {
	squares := new(big.Int)
	for i := len(m.squares) - 1; i >= 0; i-- {
		squares.Lsh(squares, 64).Or(squares, new(big.Int).SetUint64(m.squares[i]))
	}
	return m.rest.plus(&bigMoments{m.sum.Big(), squares, int(m.scale)})
}

func (m *exactMoments) addInPlace(sum decimal.Int128, squares [3]uint64, scale int8) {
	if scale != m.scale && m.squares != [3]uint64{} {
		*m = exactMoments{count: m.count, rest: m.whole()}
	}
	m.sum, m.scale = m.sum.Add(sum), scale
	var carry uint64
	for i, word := range squares {
		m.squares[i], carry = bits.Add64(m.squares[i], word, carry)
	}
}

func (m *exactMoments) take(v *vector.Vector, row int) {
	m.count++
	if lane := v.Data[row]; v.Scales == nil && v.HighAt(row) == lane>>63 {
		square := decimal.Product(lane, lane)
		m.addInPlace(decimal.Widen(lane), [3]uint64{square.Lo, uint64(square.Hi)}, v.Scale)
		return
	}
	value := decimal.At(v, row).Coef.Big()
	m.rest = m.rest.plus(&bigMoments{value, new(big.Int).Mul(value, value), v.ScaleAt(row)})
}

type exactSpreadFold struct{ spread }

func (exactSpreadFold) add(states []exactMoments, groups []int32, args []*vector.Vector) {
	for row, group := range groups {
		states[group].take(args[0], row)
	}
}

func (exactSpreadFold) addRange(state *exactMoments, args []*vector.Vector, from, to int) {
	v := args[0]
	if !v.IsNarrow() {
		for row := from; row < to; row++ {
			state.take(v, row)
		}
		return
	}
	var sum halves
	var low, high, top, carry uint64
	for _, lane := range v.Data[from:to] {
		square := decimal.Product(lane, lane)
		low, carry = bits.Add64(low, square.Lo, 0)
		high, carry = bits.Add64(high, uint64(square.Hi), carry)
		sum, top = sum.plus(lane), top+carry
	}
	state.addInPlace(sum.total(v.Scale).Coef, [3]uint64{low, high, top}, v.Scale)
	state.count += int64(to - from)
}

func (exactSpreadFold) merge(into, later *exactMoments) {
	if later.count > 0 {
		into.addInPlace(later.sum, later.squares, later.scale)
		into.count, into.rest = into.count+later.count, into.rest.plus(later.rest)
	}
}

func (f exactSpreadFold) finish(states []exactMoments, out *vector.Vector) error {
	decimal.Prepare(out, len(states))
	for i := range states {
		freedom := states[i].count - vector.BoolLane(f.sample)
		if freedom <= 0 {
			out.SetNull(i)
			continue
		}
		result, err := f.of(&states[i], freedom, out.Type.Scale)
		if err != nil {
			return err
		}
		decimal.Set(out, i, result)
	}
	return nil
}

// of computes (n*squares - sum*sum) / (n*freedom), or its root, to the decimals that PostgreSQL gives the quotient.
func (f exactSpreadFold) of(m *exactMoments, freedom int64, leastScale int8) (decimal.Decimal, error) {
	dividend, fits := m.shortDividend()
	if !fits || leastScale > decimal.MaxDigits/2 {
		return f.ofLong(m, freedom, leastScale)
	}
	variance, err := decimal.Div(dividend, decimal.Decimal{Coef: decimal.Product(m.count, freedom)}, 2*leastScale)
	if err != nil || !f.root {
		return variance, err
	}
	// The root comes with more decimals than are wanted. Rounding again is right unless those are a half, which is one digit.
	const guardDigits = 3
	root, err := decimal.Sqrt(variance, int8(variance.Scale+guardDigits))
	if err != nil {
		return root, err
	}
	root = root.Trim(variance.Scale)
	if root.Scale == variance.Scale+1 {
		return f.ofLong(m, freedom, leastScale)
	}
	return root.Round(variance.Scale, decimal.Nearest)
}

// shortDividend returns n*squares - sum*sum, and whether that can do without big numbers.
func (m *exactMoments) shortDividend() (decimal.Decimal, bool) {
	const mostScale = decimal.MaxDigits / 4
	lost, high := bits.Mul64(m.squares[1], uint64(m.count))
	carry, low := bits.Mul64(m.squares[0], uint64(m.count))
	high, carry = bits.Add64(high, carry, 0)
	product, sum := decimal.Int128{Hi: int64(high), Lo: low}, int64(m.sum.Lo)
	fits := m.rest == nil && m.squares[2]|lost|carry|high>>63 == 0 && product.Fits() && m.sum.IsInt64() && m.scale <= mostScale
	return decimal.Decimal{Coef: product.Sub(decimal.Product(sum, sum)), Scale: 2 * int(m.scale)}, fits
}

func (f exactSpreadFold) ofLong(m *exactMoments, freedom int64, leastScale int8) (decimal.Decimal, error) {
	whole, n := m.whole(), big.NewInt(m.count)
	dividend := new(big.Int).Mul(n, whole.squares)
	dividend.Sub(dividend, new(big.Int).Mul(whole.sum, whole.sum))
	if dividend.Sign() == 0 {
		return decimal.Decimal{}, nil
	}
	divisor := n.Mul(n, big.NewInt(freedom))
	dividendScale := 2 * whole.scale
	scale := max(quotientScale(dividend, dividendScale, divisor), 2*int(leastScale))

	// One more decimal is computed, to round by.
	round := func(x *big.Int) *big.Int { return x.Quo(x.Add(x, big.NewInt(5)), big.NewInt(10)) }
	result := dividend.Mul(dividend, decimal.BigPow10(scale+1))
	round(result.Quo(result, divisor.Mul(divisor, decimal.BigPow10(dividendScale))))
	if f.root { // of the rounded variance, as in PostgreSQL
		round(result.Sqrt(result.Mul(result, decimal.BigPow10(scale+2))))
	}
	return decimal.FromBig(result, scale)
}

// quotientScale returns the decimals that give a quotient 16 digits or more, counted in groups of four as PostgreSQL counts them.
func quotientScale(dividend *big.Int, dividendScale int, divisor *big.Int) int {
	dividendPlace, dividendGroup := leadingGroup(dividend, dividendScale)
	divisorPlace, divisorGroup := leadingGroup(divisor, 0)
	place := dividendPlace - divisorPlace
	if dividendGroup <= divisorGroup {
		place--
	}
	return max(16-4*place, 0)
}

// leadingGroup returns the place and the value of the first digit of a positive number, in base 10,000.
func leadingGroup(coef *big.Int, scale int) (place, group int) {
	digits := coef.String()
	exponent := len(digits) - scale - 1
	for _, digit := range (digits + "000")[:exponent&3+1] {
		group = 10*group + int(digit-'0')
	}
	return exponent >> 2, group
}
