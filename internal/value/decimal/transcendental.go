package decimal

import (
	"math"

	"github.com/cockroachdb/apd/v3"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/widefloat"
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

// estimate is a result in wide floats, with a bound on its error. It usually settles every digit that is kept;
// arbitrary precision, which is some hundred times slower, settles the rest.
type estimate struct {
	value  widefloat.Float
	margin float64
}

// inputTolerance bounds the relative error of a Decimal as a wide float.
const inputTolerance = 1e-30

func (x Int128) wide() (f widefloat.Float) {
	if n := int64(x.Lo); x.IsInt64() && -exactFloatCoef <= n && n <= exactFloatCoef {
		return widefloat.Float{Hi: float64(n)}
	}
	if x.Hi < 0 {
		return x.Neg().wide().Neg()
	}
	const mask = 1<<43 - 1
	for _, part := range [...]float64{
		float64(x.Hi>>22) * (1 << 86), float64((uint64(x.Hi)<<21|x.Lo>>43)&mask) * (1 << 43), float64(x.Lo & mask),
	} {
		f = f.Add(widefloat.Float{Hi: part})
	}
	return f
}

func (d Decimal) wide() widefloat.Float { return d.Coef.wide().Div(powers[d.Scale].wide()) }

func (d Decimal) arbitrary() *apd.Decimal {
	d = d.Trim(0)
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(d.Coef.Big()), -int32(d.Scale))
}

func (e estimate) exp() estimate {
	value := e.value.Exp()
	return estimate{value, value.Hi * (e.margin + (math.Abs(e.value.Hi)+1)*widefloat.Tolerance)}
}

// round reports whether all values within the margin round alike.
func (e estimate) round(scale int) (Decimal, bool) {
	unit := powers[scale].wide()
	scaled := e.value.Mul(unit)
	upper := math.Round(scaled.Hi / (1 << 32))
	rest := scaled.Hi - upper*(1<<32) + scaled.Lo
	lower := math.Round(rest)
	const restError = 1e-6 // rest has about 32 bits before its point
	return Decimal{Product(int64(upper), 1<<32).AddInt64(int64(lower)), int8(scale)},
		math.Abs(rest-lower)+e.margin*unit.Hi+restError < 0.5
}

// settle keeps 16 significant digits of a result, and at least minScale decimals.
func (e estimate) settle(minScale int8, compute func(c *apd.ErrDecimal, result *apd.Decimal)) (Decimal, error) {
	// One digit is left for the whole part, so that a column can hold 1 beside a factor that has decayed to nothing.
	const mostDecimals, guardDigits = MaxDigits - 1, 8
	magnitude := math.Log10(math.Abs(e.value.Hi))
	switch {
	case magnitude > MaxDigits+1:
		return Decimal{}, ErrOverflow
	case magnitude < -MaxDigits-1:
		return Decimal{}, nil
	}
	scale := max(min(significantDigits-int(magnitude), mostDecimals), int(minScale), 0)
	if rounded, certain := e.round(scale); certain {
		return rounded, nil
	}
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
	return estimate{value: d.wide()}.exp().settle(d.atLeast(minScale), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Exp(result, d.arbitrary())
	})
}

// Ln returns the natural logarithm of d, as precise as Exp.
func Ln(d Decimal, minScale int8) (Decimal, error) {
	if err := checkLogarithm(d); err != nil {
		return Decimal{}, err
	}
	return d.estimateLog().settle(d.atLeast(minScale), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Ln(result, d.arbitrary())
	})
}

// estimateLog keeps its relative precision however near d is to 1.
func (d Decimal) estimateLog() estimate {
	const nearOne = 1e-14 // where two terms of the series are enough
	if log := d.wide().Log(); math.Abs(log.Hi) > nearOne {
		return estimate{log, math.Abs(log.Hi)*widefloat.Tolerance + inputTolerance}
	}
	excess, _ := Sub(d, FromInt(1))
	x := excess.wide()
	return estimate{x.Add(widefloat.Float{Hi: -x.Hi * x.Hi / 2}), math.Abs(x.Hi) * widefloat.Tolerance}
}

// Log returns the logarithm of d to a base, as precise as Exp.
func Log(base, d Decimal, minScale int8) (Decimal, error) {
	for _, err := range [...]error{checkLogarithm(base), checkLogarithm(d)} {
		if err != nil {
			return Decimal{}, err
		}
	}
	above, below := d.estimateLog(), base.estimateLog()
	if below.value.Hi == 0 {
		return Decimal{}, ErrDivisionByZero
	}
	value := above.value.Div(below.value)
	e := estimate{value, (above.margin + below.margin*math.Abs(value.Hi)) / math.Abs(below.value.Hi)}
	return e.settle(base.atLeast(d.atLeast(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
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
	log, times := base.Abs().estimateLog(), exponent.wide()
	e := estimate{log.value.Mul(times), log.margin * math.Abs(times.Hi)}.exp()
	if base.Sign() < 0 && exponent.Coef.Lo&1 != 0 {
		e.value = e.value.Neg()
	}
	return e.settle(base.atLeast(exponent.atLeast(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
		// Repeated squaring loses a digit for each digit of the exponent.
		c.Ctx.Precision += uint32(max(exponent.WholeDigits(), 0))
		c.Pow(result, base.arbitrary(), exponent.arbitrary())
	})
}

// Sqrt returns the square root of d, with decimals chosen as Div chooses them.
func Sqrt(d Decimal, minScale int8) (Decimal, error) {
	switch d.Sign() {
	case -1:
		return Decimal{}, ErrRootOfNegative
	case 0:
		return Decimal{}, nil
	}
	weight, _ := d.leadingGroup()
	scale := int(d.atLeast(int8(min(max(significantDigits-(2*weight+1), int(minScale)), MaxDigits))))
	rough := widefloat.Float{Hi: math.Sqrt(d.wide().Hi)}
	refined := rough.Add(d.wide().Div(rough)).Mul(widefloat.Float{Hi: 0.5})
	if rounded, certain := (estimate{refined, refined.Hi * widefloat.Tolerance}).round(scale); certain {
		return rounded, nil
	}
	root := d.Trim(0).BigAt(2 * (scale + 1))
	return FromBig(roundedQuotient(root.Sqrt(root), bigPower(1)), scale)
}
