package decimal

import (
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/minidb/minidb/internal/sqlerr"
)

// The errors of logarithms and powers, which floats share.
var (
	ErrLogOfZero       = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	ErrLogOfNegative   = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	ErrRootOfNegative  = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	ErrPowerOfZero     = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	ErrPowerOfNegative = sqlerr.New(sqlerr.InvalidArgumentForPower,
		"a negative number raised to a non-integer power yields a complex result")
)

// guardDigits are computed beyond those kept, so that the last one kept is right.
const guardDigits = 8

func (d Decimal) arbitrary() *apd.Decimal {
	d = d.Trim(0)
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(d.Coef.Big()), -int32(d.Scale))
}

// approximate runs a computation whose result is about 10^magnitude, and keeps 16 significant digits or minScale decimals.
func approximate(magnitude float64, minScale int8, compute func(c *apd.ErrDecimal, result *apd.Decimal)) (Decimal, error) {
	switch {
	case magnitude > MaxDigits+1:
		return Decimal{}, ErrOverflow
	case magnitude < -MaxDigits-1:
		return Decimal{}, nil
	}
	scale := min(max(significantDigits-int(magnitude), int(minScale), 0), MaxDigits)
	c := apd.MakeErrDecimal(apd.BaseContext.WithPrecision(uint32(max(scale+int(magnitude), 0) + guardDigits)))
	var result apd.Decimal
	compute(&c, &result)
	if c.Quantize(&result, &result, -int32(scale)); c.Err() != nil {
		return Decimal{}, ErrOverflow
	}
	coef := result.Coeff.MathBigInt()
	if result.Negative {
		coef.Neg(coef)
	}
	return FromBig(coef, scale)
}

// roughLog returns the natural logarithm of a positive number, with full precision also near 1.
func (d Decimal) roughLog() float64 {
	if excess, err := Sub(d, FromInt(1)); err == nil && excess.WholeDigits() < 0 {
		return math.Log1p(excess.Float64())
	}
	return math.Log(d.Float64())
}

func checkLogarithm(d Decimal) error {
	switch d.Sign() {
	case 0:
		return ErrLogOfZero
	case -1:
		return ErrLogOfNegative
	}
	return nil
}

// Exp returns e to the power of d, with at least 16 significant digits and minScale decimals.
func Exp(d Decimal, minScale int8) (Decimal, error) {
	return approximate(d.Float64()*math.Log10E, d.atLeast(minScale), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Exp(result, d.arbitrary())
	})
}

// Ln returns the natural logarithm of d, as precise as Exp.
func Ln(d Decimal, minScale int8) (Decimal, error) {
	if err := checkLogarithm(d); err != nil {
		return Decimal{}, err
	}
	return approximate(math.Log10(math.Abs(d.roughLog())), d.atLeast(minScale), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Ln(result, d.arbitrary())
	})
}

// Log returns the logarithm of d to a base, as precise as Exp.
func Log(base, d Decimal, minScale int8) (Decimal, error) {
	for _, err := range [...]error{checkLogarithm(base), checkLogarithm(d)} {
		if err != nil {
			return Decimal{}, err
		}
	}
	if Cmp(base, FromInt(1)) == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	magnitude := math.Log10(math.Abs(d.roughLog() / base.roughLog()))
	return approximate(magnitude, base.atLeast(d.atLeast(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Quo(result, c.Ln(result, d.arbitrary()), c.Ln(new(apd.Decimal), base.arbitrary()))
	})
}

// Pow returns base to the power of exponent, as precise as Exp.
func Pow(base, exponent Decimal, minScale int8) (Decimal, error) {
	exponent = exponent.Trim(0)
	switch {
	case exponent.Sign() == 0:
		return FromInt(1), nil
	case base.Sign() == 0 && exponent.Sign() < 0:
		return Decimal{}, ErrPowerOfZero
	case base.Sign() == 0:
		return Decimal{}, nil
	case base.Sign() < 0 && exponent.Scale > 0:
		return Decimal{}, ErrPowerOfNegative
	}
	magnitude := exponent.Float64() * base.Abs().roughLog() * math.Log10E
	return approximate(magnitude, base.atLeast(exponent.atLeast(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
		// Repeated squaring loses a digit for each digit of the exponent.
		c.Ctx.Precision += uint32(max(exponent.WholeDigits(), 0))
		c.Pow(result, base.arbitrary(), exponent.arbitrary())
	})
}

// atLeast returns the decimals that d needs, or minScale if that is more.
func (d Decimal) atLeast(minScale int8) int8 { return max(minScale, d.Trim(max(minScale, 0)).Scale) }
