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
	shift  int // value and margin are multiplied by 10^shift, so that a tiny result stays in the range of floats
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

func (d Decimal) wide() widefloat.Float {
	f := d.Coef.wide().Div(powers[min(d.Scale, MaxDigits)].wide())
	for scale := d.Scale - MaxDigits; scale > 0 && f.Hi != 0; scale -= MaxDigits {
		f = f.Div(powers[min(scale, MaxDigits)].wide())
	}
	return f
}

// logOfPower returns the natural logarithm of 10^n.
func logOfPower(n int) widefloat.Float { return logOfTen.Mul(widefloat.Float{Hi: float64(n)}) }

var logOfTen = widefloat.Float{Hi: 10}.Log()

func (d Decimal) arbitrary() *apd.Decimal {
	d = d.Trim(0)
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(d.Coef.Big()), -int32(d.Scale))
}

func (e estimate) exp() estimate {
	zeros := -e.value.Hi / math.Ln10 // between the result's point and its first digit
	if zeros > maxInexactScale+1 {
		return estimate{}
	}
	exponent, shift := e.value, 0
	if zeros > significantDigits {
		shift = int(zeros)
		exponent = exponent.Add(logOfPower(shift))
	}
	value := exponent.Exp()
	return estimate{value, value.Hi * (e.margin + (math.Abs(e.value.Hi)+1)*widefloat.Tolerance), shift}
}

// round reports whether all values within the margin round alike.
func (e estimate) round(scale int) (Decimal, bool) {
	if scale < e.shift || scale-e.shift > MaxDigits {
		return Decimal{}, false
	}
	unit := powers[scale-e.shift].wide()
	scaled := e.value.Mul(unit)
	upper := math.Round(scaled.Hi / (1 << 32))
	rest := scaled.Hi - upper*(1<<32) + scaled.Lo
	lower := math.Round(rest)
	const restError = 1e-6 // rest has about 32 bits before its point
	return Decimal{Product(int64(upper), 1<<32).AddInt64(int64(lower)), scale},
		math.Abs(rest-lower)+e.margin*unit.Hi+restError < 0.5
}

// settle keeps 16 significant digits of a result, and at least minScale decimals.
func (e estimate) settle(minScale int, compute func(c *apd.ErrDecimal, result *apd.Decimal)) (Decimal, error) {
	const guardDigits = 8
	magnitude := math.Log10(math.Abs(e.value.Hi)) - float64(e.shift)
	switch {
	case magnitude > MaxDigits+1:
		return Decimal{}, ErrOverflow
	case magnitude < -maxInexactScale-1:
		return Decimal{}, nil
	}
	scale := max(significantDigits-int(magnitude), minScale, 0)
	scale = min(scale, MaxDigits+guardDigits-int(magnitude), maxInexactScale)
	if rounded, certain := e.round(scale); certain {
		return rounded, nil
	}
	c := apd.MakeErrDecimal(apd.BaseContext.WithPrecision(uint32(max(scale+int(magnitude), 0) + guardDigits)))
	var result apd.Decimal
	compute(&c, &result)
	c.Quantize(&result, &result, -int32(scale))
	if c.Err() != nil {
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
	return estimate{value: d.wide()}.exp().settle(d.atLeast(int(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Exp(result, d.arbitrary())
	})
}

// Ln returns the natural logarithm of d, as precise as Exp.
func Ln(d Decimal, minScale int8) (Decimal, error) {
	if err := checkLogarithm(d); err != nil {
		return Decimal{}, err
	}
	return d.estimateLog().settle(d.atLeast(int(minScale)), func(c *apd.ErrDecimal, result *apd.Decimal) {
		c.Ln(result, d.arbitrary())
	})
}

// estimateLog keeps its relative precision however near d is to 1.
func (d Decimal) estimateLog() estimate {
	if d.Scale > MaxDigits {
		// The value itself may be too small for a float.
		log := d.Coef.wide().Log().Add(logOfPower(-d.Scale))
		return estimate{value: log, margin: 2*logOfPower(d.Scale).Hi*widefloat.Tolerance + inputTolerance}
	}
	const nearOne = 1e-14 // where two terms of the series are enough
	if log := d.wide().Log(); math.Abs(log.Hi) > nearOne {
		return estimate{value: log, margin: math.Abs(log.Hi)*widefloat.Tolerance + inputTolerance}
	}
	excess, _ := Sub(d, FromInt(1))
	x := excess.wide()
	return estimate{value: x.Add(widefloat.Float{Hi: -x.Hi * x.Hi / 2}), margin: math.Abs(x.Hi) * widefloat.Tolerance}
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
	e := estimate{value: value, margin: (above.margin + below.margin*math.Abs(value.Hi)) / math.Abs(below.value.Hi)}
	return e.settle(base.atLeast(d.atLeast(int(minScale))), func(c *apd.ErrDecimal, result *apd.Decimal) {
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
	e := estimate{value: log.value.Mul(times), margin: log.margin * math.Abs(times.Hi)}.exp()
	if base.Sign() < 0 && exponent.Coef.Lo&1 != 0 {
		e.value = e.value.Neg()
	}
	return e.settle(base.atLeast(exponent.atLeast(int(minScale))), func(c *apd.ErrDecimal, result *apd.Decimal) {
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
	scale := d.atLeast(max(significantDigits-(2*weight+1), int(minScale), 0))
	rough := widefloat.Float{Hi: math.Sqrt(d.wide().Hi)}
	refined := rough.Add(d.wide().Div(rough)).Mul(widefloat.Float{Hi: 0.5})
	if rounded, certain := (estimate{value: refined, margin: refined.Hi * widefloat.Tolerance}).round(scale); certain {
		return rounded, nil
	}
	root := d.Trim(0).BigAt(2 * (scale + 1))
	return FromBig(roundedQuotient(root.Sqrt(root), BigPow10(1)), scale)
}
