package function

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
)

// These take or give degrees, as latitudes and bearings come. They are exact at the angles whose results are
// simple: each scales its result so that a known one, such as the sine of 30 degrees, comes out right.

func (r registry) defineDegrees() {
	f := types.Float8
	r.define("sind", "sine of degrees", partialFloat(sineOfDegrees, checkDomain))
	r.define("cosd", "cosine of degrees", partialFloat(cosineOfDegrees, checkDomain))
	r.define("tand", "tangent of degrees",
		partialFloat(func(x float64) float64 { return sineOfDegrees(x)/cosineOfDegrees(x) + 0 }, checkDomain))
	r.define("cotd", "cotangent of degrees",
		partialFloat(func(x float64) float64 { return cosineOfDegrees(x)/sineOfDegrees(x) + 0 }, checkDomain))
	r.define("asind", "inverse sine, in degrees", partialFloat(degreesOfSine, checkDomain))
	r.define("acosd", "inverse cosine, in degrees", partialFloat(degreesOfCosine, checkDomain))
	r.define("atand", "inverse tangent, in degrees", totalFloat(func(x float64) float64 { return math.Atan(x) / (math.Pi / 4) * 45 }))
	r.define("atan2d", "inverse tangent of y/x, in degrees",
		takes(f, f).gives(f, perRow(floatResult(func(args arguments, row int) (float64, error) {
			return math.Atan2(args.float(0, row), args.float(1, row)) / (math.Pi / 4) * 45, nil
		}))).safe())
}

func sineOfDegrees(x float64) float64 {
	sign, x := math.Copysign(1, x), math.Mod(math.Abs(x), 360)
	if x > 180 {
		sign, x = -sign, 360-x
	}
	return sign*acuteSine(min(x, 180-x)) + 0
}

func cosineOfDegrees(x float64) float64 {
	x = math.Mod(math.Abs(x), 360)
	return sineOfDegrees(90 - min(x, 360-x))
}

// acuteSine takes from 0 to 90 degrees.
func acuteSine(x float64) float64 {
	if x <= 30 {
		return math.Sin(x*radiansPerDegree) / sineOf30 / 2
	}
	return 1 - (1-math.Cos((90-x)*radiansPerDegree))/(1-cosineOf60)/2
}

var sineOf30, cosineOf60 = inRadians(math.Sin, 30), inRadians(math.Cos, 60)

func inRadians(f func(float64) float64, degrees float64) float64 {
	return f(degrees * radiansPerDegree)
}

func degreesOfSine(x float64) float64 {
	if math.Abs(x) <= 0.5 || math.IsNaN(x) {
		return arcSine(x) / arcSine(0.5) * 30
	}
	return math.Copysign(90-degreesOfCosine(math.Abs(x)), x)
}

func degreesOfCosine(x float64) float64 {
	if x > 0.5 {
		return arcCosine(x) / arcCosine(0.5) * 60
	}
	return 90 - degreesOfSine(x)
}
