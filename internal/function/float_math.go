package function

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/internal/value/widefloat"
)

var (
	errInputRange       = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")
	errBucketCount      = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "count must be greater than zero")
	errBucketBounds     = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "lower bound cannot equal upper bound")
	errBucketsNotFinite = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "operand must not be NaN, and the bounds must be finite")
)

const radiansPerDegree = math.Pi / 180

func (r registry) defineFloatMath() {
	f := types.Float8
	r.define("round", "", totalFloat(math.RoundToEven))
	r.define("trunc", "", totalFloat(math.Trunc))
	r.define("round", "", roundingFloats(decimal.Nearest)...)
	r.define("trunc", "", roundingFloats(decimal.TowardZero)...)
	r.define("floor", "", totalFloat(math.Floor))
	r.define("ceil ceiling", "", totalFloat(math.Ceil))
	r.define("sign", "", totalFloat(func(x float64) float64 { return float64(vector.BoolLane(x > 0) - vector.BoolLane(x < 0)) }))
	r.define("|/ sqrt", "square root", partialFloat(math.Sqrt, func(x, _ float64) error { return errorIf(x < 0, decimal.ErrRootOfNegative) }))
	r.define("||/ cbrt", "cube root", totalFloat(math.Cbrt))
	r.define("exp", "e to a power", partialFloat(widefloat.Exp, func(x, result float64) error {
		return checkMagnitude(result, math.IsInf(x, 0), math.IsInf(x, 0))
	}))
	r.define("ln", "natural logarithm", partialFloat(widefloat.Log, checkLogarithm))
	r.define("log", "logarithm to base 10, or to the base given first", partialFloat(widefloat.Log10, checkLogarithm))
	r.define("log10", "logarithm to base 10", partialFloat(widefloat.Log10, checkLogarithm))
	r.define("^ power pow", "a number to a power", takes(f, f).gives(f, perRow(floatResult(floatPower))))
	r.define("pi", "π", takes().gives(f, constant(vector.FloatValue(math.Pi))).safe())
	r.define("degrees", "radians as degrees", partialFloat(func(x float64) float64 { return x / radiansPerDegree }, checkScaling))
	r.define("radians", "degrees as radians", partialFloat(func(x float64) float64 { return x * radiansPerDegree }, checkScaling))
	r.define("sin", "sine", partialFloat(math.Sin, checkDomain))
	r.define("cos", "cosine", partialFloat(math.Cos, checkDomain))
	r.define("tan", "tangent", partialFloat(math.Tan, checkDomain))
	r.define("cot", "cotangent", partialFloat(func(x float64) float64 { return 1 / math.Tan(x) }, checkDomain))
	r.define("asin", "inverse sine", partialFloat(arcSine, checkDomain))
	r.define("acos", "inverse cosine", partialFloat(arcCosine, checkDomain))
	r.define("atan", "inverse tangent", totalFloat(math.Atan))
	r.define("atan2", "inverse tangent of y/x", takes(f, f).gives(f, perRow(floatResult(func(args arguments, row int) (float64, error) {
		return math.Atan2(args.float(0, row), args.float(1, row)), nil
	}))).safe())
	r.define("sinh", "hyperbolic sine", totalFloat(math.Sinh))
	r.define("cosh", "hyperbolic cosine", totalFloat(math.Cosh))
	r.define("tanh", "hyperbolic tangent", totalFloat(math.Tanh))
	r.define("asinh", "inverse hyperbolic sine", totalFloat(math.Asinh))
	r.define("acosh", "inverse hyperbolic cosine", partialFloat(math.Acosh, checkDomain))
	r.define("atanh", "inverse hyperbolic tangent", partialFloat(math.Atanh, checkDomain))
	r.define("erf", "error function", totalFloat(math.Erf))
	r.define("erfc", "complementary error function", totalFloat(math.Erfc))
	r.define("width_bucket", "which of so many equal buckets between two bounds holds a number; or how many of some sorted thresholds a value has reached",
		takes(f, f, f, types.Int4).gives(types.Int4, perRow(intResult(floatBucket))))
}

func arcSine(x float64) float64   { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func arcCosine(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

func errorIf(condition bool, err error) error {
	if condition {
		return err
	}
	return nil
}

// totalFloat is the overload of a function that is defined everywhere.
func totalFloat(f func(float64) float64) overload {
	return takes(types.Float8).gives(types.Float8, stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		results := out.Floats()
		for i, x := range args[0].Floats()[:n] {
			results[i] = f(x)
		}
		return nil
	})).safe()
}

// partialFloat is the overload of a function whose results, if they are zero or not finite, may be errors.
func partialFloat(f func(float64) float64, check func(x, result float64) error) overload {
	return takes(types.Float8).gives(types.Float8, stateless(func(args []*vector.Vector, n int, out *vector.Vector) error {
		prepare(args, n, out)
		results := out.Floats()
		for i, x := range args[0].Floats()[:n] {
			results[i] = f(x)
			if !widefloat.IsFinitePositive(math.Abs(results[i])) && !out.IsNull(i) {
				if err := check(x, results[i]); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

func checkDomain(x, result float64) error {
	return errorIf(math.IsNaN(result) && !math.IsNaN(x), errInputRange)
}

func checkScaling(x, result float64) error { return checkMagnitude(result, math.IsInf(x, 0), x == 0) }

func checkMagnitude(result float64, mayBeInfinite, mayBeZero bool) error {
	if math.IsInf(result, 0) && !mayBeInfinite {
		return errFloatOverflow
	}
	return errorIf(result == 0 && !mayBeZero, errFloatUnderflow)
}

func checkLogarithm(x, _ float64) error {
	if x == 0 {
		return decimal.ErrLogOfZero
	}
	return errorIf(x < 0, decimal.ErrLogOfNegative)
}

func floatPower(args arguments, row int) (float64, error) {
	base, exponent := args.float(0, row), args.float(1, row)
	switch {
	case base == 0 && exponent < 0:
		return 0, decimal.ErrPowerOfZero
	case base < 0 && math.Floor(exponent) < exponent:
		return 0, decimal.ErrPowerOfNegative
	}
	result, infinite := widefloat.Pow(base, exponent), math.IsInf(base, 0) || math.IsInf(exponent, 0)
	return result, checkMagnitude(result, infinite, infinite || base == 0)
}

func floatBucket(args arguments, row int) (int64, error) {
	x, low, high, count := args.float(0, row), args.float(1, row), args.float(2, row), args.int(3, row)
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case count <= 0:
		return 0, errBucketCount
	case math.IsNaN(x), math.IsNaN(low), math.IsNaN(high), math.IsInf(low, 0), math.IsInf(high, 0):
		return 0, errBucketsNotFinite
	case low == high:
		return 0, errBucketBounds
	case x < low:
		return 0, nil
	case x >= high:
		return lastBucket(count)
	case math.IsInf(high-low, 0):
		x, low, high = x/2, low/2, high/2
	}
	return min(int64(float64(count)*((x-low)/(high-low))), count-1) + 1, nil
}

func lastBucket(count int64) (int64, error) {
	if count == math.MaxInt32 {
		return 0, integerRange(types.Int4Kind).overflow
	}
	return count + 1, nil
}
