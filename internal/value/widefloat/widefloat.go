// Package widefloat computes logarithms and powers in pairs of floats, to about 80 bits. It is not supported API.
//
// Package math's can be a few units off in the last place: its Log10(1000) is below 3, which floor then shows.
// The extra bits make a float64 result correctly rounded nearly always, as C's is, and serve most numerics too.
package widefloat

import (
	"math"
	"sync"
)

// Float is the unevaluated sum of two floats, the second far smaller.
type Float struct{ Hi, Lo float64 }

// Tolerance bounds the relative error of Log and, for each unit of the exponent, of Exp.
const Tolerance = 1e-24

var (
	ln2       = Float{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}
	log10E    = Float{0x1.bcb7b1526e50ep-2, math.Log10E - 0x1.bcb7b1526e50ep-2}
	twoThirds = Float{0x1.5555555555555p-1, 2.0/3 - 0x1.5555555555555p-1}
)

func exactSum(a, b float64) Float {
	sum := a + b
	fromB := sum - a
	return Float{sum, a - (sum - fromB) + (b - fromB)}
}

// Neg returns -x.
func (x Float) Neg() Float { return Float{-x.Hi, -x.Lo} }

// Add returns x+y.
func (x Float) Add(y Float) Float {
	sum := exactSum(x.Hi, y.Hi)
	return exactSum(sum.Hi, sum.Lo+x.Lo+y.Lo)
}

// Mul returns x times y.
func (x Float) Mul(y Float) Float {
	product := float64(x.Hi * y.Hi)
	return exactSum(product, math.FMA(x.Hi, y.Hi, -product)+x.Hi*y.Lo+x.Lo*y.Hi)
}

// Div returns x/y.
func (x Float) Div(y Float) Float {
	quotient := x.Hi / y.Hi
	return exactSum(quotient, (math.FMA(-quotient, y.Hi, x.Hi)+x.Lo-quotient*y.Lo)/y.Hi)
}

const steps = 64

// stepLogs holds log(i/steps) for i around steps, from the series of 2 atanh((x-1)/(x+1)).
var stepLogs = sync.OnceValue(func() (logs []Float) {
	logs = make([]Float, 3*steps/2)
	for i := steps / 2; i < len(logs); i++ {
		ratio := Float{Hi: float64(i - steps)}.Div(Float{Hi: float64(i + steps)})
		for power, k := ratio.Add(ratio), 1.0; k < 64; power, k = power.Mul(ratio).Mul(ratio), k+2 {
			logs[i] = logs[i].Add(power.Div(Float{Hi: k}))
		}
	}
	return logs
})

// Log returns the natural logarithm of a finite positive number.
func (x Float) Log() Float {
	fraction, exponent := math.Frexp(x.Hi)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	step := int(fraction*steps + 0.5)
	nearest := float64(step) / steps
	ratio := Float{Hi: fraction - nearest}.Div(exactSum(fraction, nearest))
	square := ratio.Mul(ratio)
	s := square.Hi
	series := square.Mul(ratio).Mul(twoThirds.Add(Float{Hi: s * (2.0/5 + s*(2.0/7+s*(2.0/9+s*2.0/11)))}))
	series = series.Add(Float{2 * ratio.Hi, 2*ratio.Lo + x.Lo/x.Hi})
	return ln2.Mul(Float{Hi: float64(exponent)}).Add(stepLogs()[step]).Add(series)
}

// Exp returns e to the power of x.
func (x Float) Exp() Float { return x.polish(math.Exp(x.Hi)) }

// polish corrects an estimate of ±e^x by one step of Newton's method.
func (x Float) polish(estimate float64) Float {
	if !IsFinitePositive(math.Abs(estimate)) {
		return Float{Hi: estimate}
	}
	return exactSum(estimate, estimate*x.Add(Float{Hi: math.Abs(estimate)}.Log().Neg()).Hi)
}

// IsFinitePositive reports whether x is above zero and below infinity.
func IsFinitePositive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Log is math.Log, more precise.
func Log(x float64) float64 {
	if !IsFinitePositive(x) {
		return math.Log(x)
	}
	return Float{Hi: x}.Log().Hi
}

// Log10 is math.Log10, more precise.
func Log10(x float64) float64 {
	if !IsFinitePositive(x) {
		return math.Log(x)
	}
	return Float{Hi: x}.Log().Mul(log10E).Hi
}

// Exp is math.Exp, more precise.
func Exp(x float64) float64 { return Float{Hi: x}.Exp().Hi }

// Pow is math.Pow, more precise.
func Pow(base, exponent float64) float64 {
	switch {
	case exponent == 2:
		return base * base
	case math.Abs(base) == 1, !IsFinitePositive(math.Abs(base)), !IsFinitePositive(math.Abs(exponent)):
		return math.Pow(base, exponent)
	}
	return Float{Hi: math.Abs(base)}.Log().Mul(Float{Hi: exponent}).polish(math.Pow(base, exponent)).Hi
}
