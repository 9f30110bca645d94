package pattern

import (
	"math"
	"math/bits"

	"github.com/minidb/minidb/internal/value/vector"
)

// A kernel applies a strict operation to every lane, NULL or not, and reports false if it is unsure of any.
type (
	unaryKernel  func(out, a []int64) bool
	binaryKernel func(out, a, b []int64) bool
)

func unary(operand term, kernel unaryKernel) term {
	eval, out := operand.whole(), new(buffer)
	return term{scale: operand.scale, eval: func(from, n int) chunk {
		a := eval(from, n)
		if a.unsure() || !kernel(out[:n], a.lanes) && a.nulls != allRows(n) {
			return chunk{}
		}
		return chunk{out[:n], a.nulls}
	}}
}

func binaryOp(left, right term, kernel binaryKernel) term {
	evalLeft, evalRight, out := left.whole(), right.whole(), new(buffer)
	return term{scale: left.scale, eval: func(from, n int) chunk {
		a, b := evalLeft(from, n), evalRight(from, n)
		if a.unsure() || b.unsure() || !kernel(out[:n], a.lanes, b.lanes) && a.nulls|b.nulls != allRows(n) {
			return chunk{}
		}
		return chunk{out[:n], a.nulls | b.nulls}
	}}
}

// each and pairwise are small enough to be inlined, together with their operations, into the kernels that call them.
func each(out, a []int64, op func(int64) (int64, bool)) (sure bool) {
	sure = true
	for i, lane := range a {
		var ok bool
		out[i], ok = op(lane)
		sure = sure && ok
	}
	return sure
}

func pairwise(out, a, b []int64, op func(a, b int64) (int64, bool)) (sure bool) {
	sure = true
	for i, lane := range a {
		var ok bool
		out[i], ok = op(lane, b[i])
		sure = sure && ok
	}
	return sure
}

func add(out, a, b []int64) bool {
	var overflow int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		sum := a[i] + b[i]
		out[i], overflow = sum, overflow|(sum^a[i])&(sum^b[i])
	}
	return overflow >= 0
}

func subtract(out, a, b []int64) bool {
	var overflow int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		difference := a[i] - b[i]
		out[i], overflow = difference, overflow|(a[i]^b[i])&(difference^a[i])
	}
	return overflow >= 0
}

// subtractTimes is unsure of infinities, which lie at the ends of the lane's range.
func subtractTimes(out, a, b []int64) bool {
	var extreme int64
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i], extreme = a[i]-b[i], extreme|(a[i]+1<<62)|(b[i]+1<<62)
	}
	return extreme >= 0
}

func absolute(out, a []int64) bool {
	var overflow int64
	for i, lane := range a[:len(out)] {
		out[i] = (lane ^ lane>>63) - lane>>63
		overflow |= out[i]
	}
	return overflow >= 0
}

func product(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}

func multiply(out, a, b []int64) bool { return pairwise(out, a, b, product) }

var integerKernels = map[string]binaryKernel{
	"+": add, "-": subtract, "*": multiply,
	"/": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return a / max(b, 1), b > 0 })
	},
	"%": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return a % max(b, 1), b > 0 })
	},
}

// These are unsure of any result that may be an overflow or an underflow.
var floatKernels = map[string]binaryKernel{
	"+": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return finite(toFloat(a)+toFloat(b), true) })
	},
	"-": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return finite(toFloat(a)-toFloat(b), true) })
	},
	"*": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return finite(toFloat(a)*toFloat(b), a == 0 || b == 0) })
	},
	"/": func(out, a, b []int64) bool {
		return pairwise(out, a, b, func(a, b int64) (int64, bool) { return finite(toFloat(a)/toFloat(b), a == 0) })
	},
}

func finite(f float64, mayBeZero bool) (int64, bool) {
	return fromFloat(f), math.Abs(f) <= math.MaxFloat64 && (mayBeZero || f != 0)
}

func toFloat(lane int64) float64 { return math.Float64frombits(uint64(lane)) }

func fromFloat(f float64) int64 { return int64(math.Float64bits(f)) }

// verdicts holds a comparison's result where the left side is less, equal and greater.
type verdicts [3]int64

func (v verdicts) mirrored() verdicts { return verdicts{v[2], v[1], v[0]} }

func (v *verdicts) ofIntegers(out, a, b []int64) bool {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = v[vector.BoolLane(a[i] > b[i])+vector.BoolLane(a[i] >= b[i])]
	}
	return true
}

// ofFloats leaves NaN, which SQL orders in its own way, to the interpreter.
func (v *verdicts) ofFloats(out, a, b []int64) bool {
	sure := true
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, y := toFloat(a[i]), toFloat(b[i])
		out[i] = v[vector.BoolLane(x > y)+vector.BoolLane(x >= y)]
		sure = sure && !math.IsNaN(x) && !math.IsNaN(y)
	}
	return sure
}
