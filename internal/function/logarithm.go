package function

import (
	"math"
	"sync"
)

// Package math's logarithms and powers can be a few units off in the last place: Log10(1000) is below 3, which
// floor then shows. These work in about 70 bits, so that results are nearly always correctly rounded, as C's are.

// wideFloat is the unevaluated sum of two floats, the second far smaller.
type wideFloat struct{ hi, lo float64 }

var (
	wideLn2    = wideFloat{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}
	wideLog10E = wideFloat{0x1.bcb7b1526e50ep-2, math.Log10E - 0x1.bcb7b1526e50ep-2}
)

func exactSum(a, b float64) wideFloat {
	sum := a + b
	fromB := sum - a
	return wideFloat{sum, a - (sum - fromB) + (b - fromB)}
}

func (x wideFloat) add(y wideFloat) wideFloat {
	sum := exactSum(x.hi, y.hi)
	return exactSum(sum.hi, sum.lo+x.lo+y.lo)
}

func (x wideFloat) mul(y wideFloat) wideFloat {
	product := float64(x.hi * y.hi)
	return exactSum(product, math.FMA(x.hi, y.hi, -product)+x.hi*y.lo+x.lo*y.hi)
}

func wideQuotient(x float64, y wideFloat) wideFloat {
	quotient := x / y.hi
	return wideFloat{quotient, (math.FMA(-quotient, y.hi, x) - quotient*y.lo) / y.hi}
}

const logSteps = 64

// stepLogs holds log(i/logSteps) for i around logSteps, from the series of 2 atanh((x-1)/(x+1)).
var stepLogs = sync.OnceValue(func() (logs []wideFloat) {
	logs = make([]wideFloat, 3*logSteps/2)
	for i := logSteps / 2; i < len(logs); i++ {
		ratio := wideQuotient(float64(i-logSteps), wideFloat{hi: float64(i + logSteps)})
		for power, k := ratio, 1.0; k < 64; power, k = power.mul(ratio).mul(ratio), k+2 {
			logs[i] = logs[i].add(power.mul(wideQuotient(2, wideFloat{hi: k})))
		}
	}
	return logs
})

// wideLog returns the natural logarithm of a finite positive number.
func wideLog(x float64) wideFloat {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	step := int(fraction*logSteps + 0.5)
	nearest := float64(step) / logSteps
	ratio := wideQuotient(fraction-nearest, exactSum(fraction, nearest))
	square := ratio.hi * ratio.hi
	tail := ratio.hi * square * (2.0/3 + square*(2.0/5+square*(2.0/7+square*2.0/9)))
	return wideLn2.mul(wideFloat{hi: float64(exponent)}).add(stepLogs()[step]).add(wideFloat{2 * ratio.hi, 2*ratio.lo + tail})
}

// polish corrects an estimate of ±e^exponent by one step of Newton's method.
func polish(estimate float64, exponent wideFloat) float64 {
	if estimate == 0 || math.IsInf(estimate, 0) || math.IsNaN(estimate) {
		return estimate
	}
	log := wideLog(math.Abs(estimate))
	return math.FMA(estimate, exponent.add(wideFloat{-log.hi, -log.lo}).hi, estimate)
}

func isFinitePositive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func naturalLog(x float64) float64 {
	if !isFinitePositive(x) {
		return math.Log(x)
	}
	return wideLog(x).hi
}

func commonLog(x float64) float64 {
	if !isFinitePositive(x) {
		return math.Log(x)
	}
	return wideLog(x).mul(wideLog10E).hi
}

func exponential(x float64) float64 { return polish(math.Exp(x), wideFloat{hi: x}) }

func power(base, exponent float64) float64 {
	switch {
	case exponent == 2:
		return base * base
	case !isFinitePositive(math.Abs(base)) || !isFinitePositive(math.Abs(exponent)):
		return math.Pow(base, exponent)
	}
	return polish(math.Pow(base, exponent), wideLog(math.Abs(base)).mul(wideFloat{hi: exponent}))
}
