// Package decimal is the arithmetic of the numeric type: 128-bit integers with a decimal scale.
// It is not supported API.
//
// A result depends on the values of the operands and never on their scales, because the scale of
// a value read from a vector is that of whichever rows share its batch.
package decimal

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

const (
	// MaxDigits is the most digits in a value, not counting the zeros that lead them.
	MaxDigits = types.MaxPrecision
	// MaxScale is the most decimals in a value.
	MaxScale = types.MaxScale
	// maxInexactScale is where a quotient or a power ends, as in PostgreSQL.
	maxInexactScale = 1000
)

// The errors of arithmetic.
var (
	ErrOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format").
			WithDetail("A numeric value holds at most %d digits.", MaxDigits)
	errUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value underflows numeric format").
			WithDetail("A numeric value has at most %d decimals.", MaxScale)
	ErrDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
)

// Decimal is Coef divided by 10^Scale, where Coef fits and Scale is from 0 to MaxScale.
type Decimal struct {
	Coef  Int128
	Scale int
}

// Rounding tells what becomes of dropped digits.
type Rounding uint8

// The ways to round.
const (
	Nearest Rounding = iota // a half goes away from zero
	TowardZero
	Floor
	Ceiling
)

// FromInt returns n as a Decimal.
func FromInt(n int64) Decimal { return Decimal{Coef: Widen(n)} }

// FromBig returns coef divided by 10^scale, rounded to as many decimals as fit.
func FromBig(coef *big.Int, scale int) (Decimal, error) {
	if scale < 0 {
		coef, scale = new(big.Int).Mul(coef, BigPow10(-scale)), 0
	}
	kept := min(scale, MaxScale, scale+MaxDigits-bigDigits(coef))
	// A second try is needed where rounding carries into a new digit.
	for ; kept >= 0; kept-- {
		if rounded, fits := narrow(roundedQuotient(coef, BigPow10(scale-kept))); fits {
			return Decimal{rounded, kept}, nil
		}
	}
	return Decimal{}, ErrOverflow
}

// BigPow10 returns 10^n as a new big integer.
func BigPow10(n int) *big.Int {
	if n <= MaxDigits {
		return powers[n].Big()
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func bigDigits(n *big.Int) int {
	estimate := int(float64(n.BitLen()) * math.Ln2 / math.Ln10)
	if n.CmpAbs(BigPow10(estimate)) < 0 {
		return estimate
	}
	return estimate + 1
}

func roundedQuotient(dividend, divisor *big.Int) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	if remainder.Lsh(remainder, 1).CmpAbs(divisor) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(dividend.Sign()*divisor.Sign())))
	}
	return quotient
}

// BigAt returns the coefficient that d has at a scale no less than its own.
func (d Decimal) BigAt(scale int) *big.Int {
	coef := d.Coef.Big()
	return coef.Mul(coef, BigPow10(scale-d.Scale))
}

// Neg returns -d.
func (d Decimal) Neg() Decimal { return Decimal{d.Coef.Neg(), d.Scale} }

// Abs returns the magnitude of d.
func (d Decimal) Abs() Decimal { return Decimal{d.Coef.Abs(), d.Scale} }

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int { return d.Coef.Sign() }

// Normalized returns the coefficient with zeros added to make MaxDigits digits.
// Values of one sign and equal WholeDigits order as these do.
func (d Decimal) Normalized() Int128 {
	coef, _ := d.Coef.shiftLeft(MaxDigits - d.Coef.Digits())
	return coef
}

// WholeDigits returns how many digits precede the point, or minus the number of zeros that follow it.
func (d Decimal) WholeDigits() int { return d.Coef.Digits() - d.Scale }

// Trim drops trailing zeros while the scale is above minScale.
func (d Decimal) Trim(minScale int) Decimal {
	for step := 16; step > 0 && d.Scale > minScale && d.Coef.Lo&1 == 0; {
		// A multiple of 10^step is one of 2^step, which rules most values out without a division.
		if d.Scale-step >= minScale && bits.TrailingZeros64(d.Coef.Lo) >= step {
			if quotient, remainder := d.Coef.Abs().divWord(powers[step].Lo); remainder == 0 {
				d = Decimal{quotient.negIf(d.Coef.Hi < 0), d.Scale - step}
				continue
			}
		}
		step /= 2
	}
	return d
}

// Round keeps at most the given number of decimals. A negative number rounds to tens, hundreds and so on.
func (d Decimal) Round(decimals int, mode Rounding) (Decimal, error) {
	if decimals >= d.Scale {
		return d, nil
	}
	decimals = max(decimals, -MaxDigits-1)
	coef, fits := d.Coef.shiftRight(d.Scale-decimals, mode).shiftLeft(max(-decimals, 0))
	if !fits {
		return Decimal{}, ErrOverflow
	}
	return Decimal{coef, max(decimals, 0)}, nil
}

// Constrain rounds d as the type numeric(precision, scale) does.
func (d Decimal) Constrain(precision, scale int8) (Decimal, error) {
	d, err := d.Round(int(scale), Nearest)
	if err == nil && (d.Coef.IsZero() || d.WholeDigits() <= int(precision)-int(scale)) {
		return d, nil
	}
	return Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").WithDetail(
		"A field with precision %d, scale %d must round to an absolute value less than 10^%d.",
		precision, scale, int(precision)-int(scale))
}

// Int64 returns the nearest integer, and whether an int64 holds it.
func (d Decimal) Int64() (int64, bool) {
	if d.Scale > 0 {
		d.Coef = d.Coef.shiftRight(d.Scale, Nearest)
	}
	return int64(d.Coef.Lo), d.Coef.IsInt64()
}

// Cmp orders a and b.
func Cmp(a, b Decimal) int {
	if a.Scale > b.Scale {
		return -Cmp(b, a)
	}
	aligned, fits := a.Coef.shiftLeft(b.Scale - a.Scale)
	if !fits {
		return a.Sign()
	}
	return aligned.Cmp(b.Coef)
}

// Add returns a+b, rounded only if it has more than MaxDigits digits.
func Add(a, b Decimal) (Decimal, error) {
	if sum, exact := AddExactly(a, b); exact {
		return sum, nil
	}
	// An operand that is zero, or lies well beyond the other's last digit, changes nothing, and may be very long to write out.
	switch gap := a.WholeDigits() - b.WholeDigits(); {
	case b.Coef.IsZero(), !a.Coef.IsZero() && gap > MaxDigits+1:
		return a, nil
	case a.Coef.IsZero(), -gap > MaxDigits+1:
		return b, nil
	}
	scale := max(a.Scale, b.Scale)
	sum := a.BigAt(scale)
	return FromBig(sum.Add(sum, b.BigAt(scale)), scale)
}

// AddExactly returns a+b at the greater of their scales, and whether it fits there.
func AddExactly(a, b Decimal) (Decimal, bool) {
	if a.Scale > b.Scale {
		a, b = b, a
	}
	aligned, fits := a.Coef.shiftLeft(b.Scale - a.Scale)
	sum := aligned.Add(b.Coef)
	return Decimal{sum, b.Scale}, fits && sum.Fits()
}

// Sub returns a-b, as Add does.
func Sub(a, b Decimal) (Decimal, error) { return Add(a, b.Neg()) }

// Mul returns a times b, rounded only if it has more than MaxDigits digits. It is zero only if an operand is.
func Mul(a, b Decimal) (Decimal, error) {
	if product, short := shortProduct(a, b); short {
		return product, nil
	}
	a, b = a.Trim(0), b.Trim(0)
	if product, short := shortProduct(a, b); short {
		return product, nil
	}
	coef := a.Coef.Big()
	product, err := FromBig(coef.Mul(coef, b.Coef.Big()), a.Scale+b.Scale)
	if err == nil && product.Coef.IsZero() && coef.Sign() != 0 {
		return Decimal{}, errUnderflow
	}
	return product, err
}

// shortProduct multiplies in 128 bits, and reports whether the product fits.
func shortProduct(a, b Decimal) (Decimal, bool) {
	x, y, scale := a.Coef.Abs(), b.Coef.Abs(), a.Scale+b.Scale
	if y.Hi != 0 {
		x, y = y, x
	}
	product, fits := x.mulWord(y.Lo)
	return Decimal{product.negIf(a.Coef.Hi^b.Coef.Hi < 0), scale}, y.Hi == 0 && fits && scale <= MaxScale && product.Fits()
}

// significantDigits is the least precision of an inexact result, as in PostgreSQL.
const significantDigits = 16

// leadingGroup returns the position and the value of d's first digit in base 10,000,
// from which PostgreSQL chooses the scale of an inexact result.
func (d Decimal) leadingGroup() (weight int, group uint64) {
	if d.Coef.IsZero() {
		return 0, 0
	}
	weight = (d.WholeDigits() - 1) >> 2
	switch magnitude, after := d.Coef.Abs(), d.Scale+4*weight; {
	case after <= 0:
		return weight, magnitude.Lo * powers[-after].Lo
	case magnitude.Hi == 0:
		return weight, magnitude.Lo / powers[after].Lo
	default:
		return weight, magnitude.shiftRight(after, TowardZero).Lo
	}
}

// Div returns a/b with the decimals that PostgreSQL gives it: enough for 16 significant digits,
// and no fewer than minScale or than either operand has.
func Div(a, b Decimal, minScale int8) (Decimal, error) {
	if b.Coef.IsZero() {
		return Decimal{}, ErrDivisionByZero
	}
	aWeight, aGroup := a.leadingGroup()
	bWeight, bGroup := b.leadingGroup()
	weight := aWeight - bWeight
	if aGroup <= bGroup {
		weight--
	}
	scale := max(significantDigits-4*weight, int(minScale), 0)
	scale = min(a.atLeast(b.atLeast(scale)), maxInexactScale)
	if quotient, done := shortQuotient(a, b, scale); done {
		return quotient, nil
	}
	// One truncated digit beyond those kept decides a rounding, wherever it falls.
	extended := a.BigAt(a.Scale + scale + b.Scale + 1)
	extended.Quo(extended, b.BigAt(a.Scale+b.Scale))
	if bigDigits(extended) > MaxDigits+1 {
		return FromBig(extended, scale+1)
	}
	return FromBig(roundedQuotient(extended, BigPow10(1)), scale)
}

// shortQuotient divides without big integers where the divisor is one word.
func shortQuotient(a, b Decimal, scale int) (Decimal, bool) {
	divisor, shift := b.Coef.Abs(), scale+b.Scale-a.Scale
	if divisor.Hi != 0 || shift < 0 {
		return Decimal{}, false
	}
	// The dividend takes what digits it has room for, and a step of long division the rest.
	late := max(0, shift+a.Coef.Digits()-MaxDigits)
	if late > wordDigits {
		return Decimal{}, false
	}
	dividend, _ := a.Coef.Abs().shiftLeft(shift - late)
	quotient, remainder := dividend.divWord(divisor.Lo)
	if late > 0 {
		var fits bool
		quotient, fits = quotient.shiftLeft(late)
		if !fits {
			return Decimal{}, false
		}
		hi, lo := bits.Mul64(remainder, powers[late].Lo)
		lo, remainder = bits.Div64(hi, lo, divisor.Lo)
		quotient = quotient.Add(Int128{Lo: lo})
	}
	if remainder >= divisor.Lo-remainder {
		quotient = quotient.AddInt64(1)
	}
	return Decimal{quotient.negIf(a.Coef.Hi^b.Coef.Hi < 0), scale}, quotient.Fits()
}

// Quo returns a/b truncated to an integer.
func Quo(a, b Decimal) (Decimal, error) {
	if b.Coef.IsZero() {
		return Decimal{}, ErrDivisionByZero
	}
	scale := max(a.Scale, b.Scale)
	return FromBig(new(big.Int).Quo(a.BigAt(scale), b.BigAt(scale)), 0)
}

// Mod returns the remainder of Quo, which has the sign of a.
func Mod(a, b Decimal) (Decimal, error) {
	if b.Coef.IsZero() {
		return Decimal{}, ErrDivisionByZero
	}
	scale := max(a.Scale, b.Scale)
	x, xFits := a.Coef.Abs().shiftLeft(scale - a.Scale)
	y, yFits := b.Coef.Abs().shiftLeft(scale - b.Scale)
	if xFits && yFits && y.Hi == 0 {
		_, remainder := x.divWord(y.Lo)
		return Decimal{Int128{Lo: remainder}.negIf(a.Coef.Hi < 0), scale}, nil
	}
	return FromBig(new(big.Int).Rem(a.BigAt(scale), b.BigAt(scale)), scale)
}

// atLeast returns the decimals that d needs, or minScale if that is more.
func (d Decimal) atLeast(minScale int) int { return max(minScale, d.Trim(max(minScale, 0)).Scale) }
