package pattern

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

// unary and binaryOp apply a strict operation, which reports false if it is unsure.
func unary(operand term, op func(int64) (int64, bool)) term {
	eval := operand.whole()
	return term{scale: operand.scale, eval: func(row int) (int64, certainty) {
		lane, certainty := eval(row)
		if certainty != known {
			return 0, certainty
		}
		if result, ok := op(lane); ok {
			return result, known
		}
		return 0, unsure
	}}
}

func binaryOp(left, right term, op func(a, b int64) (int64, bool)) term {
	evalLeft, evalRight := left.whole(), right.whole()
	return term{scale: left.scale, eval: func(row int) (int64, certainty) {
		a, aCertainty := evalLeft(row)
		b, bCertainty := evalRight(row)
		if aCertainty|bCertainty != known {
			return 0, max(aCertainty, bCertainty)
		}
		if result, ok := op(a, b); ok {
			return result, known
		}
		return 0, unsure
	}}
}

// truthByOrder holds a comparison's result where the left side is less, equal and greater.
var truthByOrder = map[plan.CompareOp][3]int64{
	plan.Equal: {0, 1, 0}, plan.NotEqual: {1, 0, 1},
	plan.Less: {1, 0, 0}, plan.LessOrEqual: {1, 1, 0},
	plan.Greater: {0, 0, 1}, plan.GreaterOrEqual: {0, 1, 1},
}

func (c *scalarCompiler) compare(e *plan.Compare) term {
	truth, strict := truthByOrder[e.Op]
	if !strict {
		return unsupported
	}
	if !fitsLane(e.Left.Type()) {
		return c.compareLeaves(c.leaf(e.Left), c.leaf(e.Right), truth)
	}
	left, right := aligned(c.compile(e.Left), c.compile(e.Right))
	switch {
	case left.divisor != nil:
		return compareFraction(left, right, truth)
	case right.divisor != nil:
		return compareFraction(right, left, [3]int64{truth[2], truth[1], truth[0]})
	case e.Left.Type().IsFloat():
		return binaryOp(left, right, func(a, b int64) (int64, bool) {
			return truth[1+vector.CompareFloats(toFloat(a), toFloat(b))], true
		})
	}
	return compareIntegers(left, right, truth)
}

func compareIntegers(left, right term, truth [3]int64) term {
	order := func(a, b int64) int64 { return vector.BoolLane(a > b) + vector.BoolLane(a >= b) }
	if right.isConstant {
		return term{eval: func(row int) (int64, certainty) {
			a, certainty := left.eval(row)
			if certainty != known {
				return 0, certainty
			}
			return truth[order(a, right.constant)], known
		}}
	}
	return term{eval: func(row int) (int64, certainty) {
		a, aCertainty := left.eval(row)
		b, bCertainty := right.eval(row)
		if aCertainty|bCertainty != known {
			return 0, max(aCertainty, bCertainty)
		}
		return truth[order(a, b)], known
	}}
}

func (c *scalarCompiler) compareLeaves(left, right *leaf, truth [3]int64) term {
	if left == nil || right == nil || left.values == nil || right.values == nil {
		return unsupported
	}
	return binaryOp(term{eval: c.leafRow(left)}, term{eval: c.leafRow(right)}, func(i, j int64) (int64, bool) {
		return truth[1+vector.Compare(left.values, int(i), right.values, int(j))], true
	})
}

// compareFraction cross-multiplies. A true quotient is rounded to 16 digits or more,
// which cannot change the order of two different integers of fewer digits than that.
func compareFraction(fraction, other term, truth [3]int64) term {
	const exactBelow = 1e14
	scaled := binaryOp(other, term{eval: fraction.divisor}, func(value, divisor int64) (int64, bool) {
		product, ok := multiply(value, divisor)
		return product, ok && divisor > 0
	})
	return binaryOp(term{eval: fraction.eval}, scaled, func(a, b int64) (int64, bool) {
		return truth[1+cmp.Compare(a, b)], -exactBelow < min(a, b) && max(a, b) < exactBelow && (a != b || !fraction.rounded)
	})
}

// aligned gives two numerics one scale. The scale of any other type is zero.
func aligned(a, b term) (term, term) {
	scale := max(a.scale, b.scale)
	return a.rescaled(scale), b.rescaled(scale)
}

func (t term) rescaled(scale int8) term {
	const laneDigits = 18
	if scale == t.scale {
		return t
	}
	if scale-t.scale > laneDigits {
		return term{eval: alwaysUnsure, scale: scale}
	}
	factor := int64(math.Pow10(int(scale - t.scale)))
	if product, ok := multiply(t.constant, factor); ok && t.isConstant {
		return constantTerm(product, scale)
	}
	result := unary(term{eval: t.eval}, func(lane int64) (int64, bool) { return multiply(lane, factor) })
	result.scale, result.divisor, result.rounded = scale, t.divisor, t.rounded
	return result
}

func (c *scalarCompiler) call(e *plan.Call) term {
	switch len(e.Args) {
	case 1:
		return c.unaryCall(e.Func.Name, e.Args[0], e.Type())
	case 2:
		return c.binaryCall(e.Func.Name, e.Args[0], e.Args[1], e.Type())
	}
	return unsupported
}

func (c *scalarCompiler) unaryCall(name string, arg plan.Expr, result types.Type) term {
	if !result.IsNumber() || !arg.Type().IsNumber() {
		return unsupported
	}
	operand := c.compile(arg)
	switch {
	case name == "cast":
		return cast(operand, arg.Type(), result)
	case name == "abs" && result.IsFloat():
		return unary(operand, func(a int64) (int64, bool) { return a & math.MaxInt64, true })
	case name == "abs":
		return inRange(unary(operand, func(a int64) (int64, bool) { return max(a, -a), a != math.MinInt64 }), result)
	case name == "-" && result.IsFloat():
		return unary(operand, func(a int64) (int64, bool) { return a ^ math.MinInt64, true })
	case name == "-":
		return inRange(unary(operand, func(a int64) (int64, bool) { return -a, a != math.MinInt64 }), result)
	}
	return unsupported
}

func cast(operand term, from, to types.Type) term {
	switch {
	case from.IsInteger() && to.IsInteger():
		return inRange(operand, to)
	case !from.IsFloat() && to.Is(types.NumericKind) && to.Precision == 0, from.IsFloat() && to.Is(types.Float8Kind):
		return operand
	case to.Is(types.Float8Kind) && operand.scale <= 22:
		// Both sides of the division are exact, so its one rounding gives the nearest float.
		divisor := math.Pow10(int(operand.scale))
		operand.scale = 0
		return unary(operand, func(a int64) (int64, bool) { return fromFloat(float64(a) / divisor), -1<<53 < a && a < 1<<53 })
	}
	return unsupported
}

func (c *scalarCompiler) binaryCall(name string, leftArg, rightArg plan.Expr, result types.Type) term {
	left, right, from := c.compile(leftArg), c.compile(rightArg), leftArg.Type()
	sameKind := from.Kind == rightArg.Type().Kind && !from.Array
	switch {
	case result.Is(types.Float8Kind) && sameKind && from.IsFloat() && floatOperators[name] != nil:
		return binaryOp(left, right, floatOperators[name])
	case result.IsInteger() && from.IsInteger() && rightArg.Type().IsInteger() && integerOperators[name] != nil:
		return inRange(binaryOp(left, right, integerOperators[name]), result)
	case sameKind && result.Is(types.NumericKind) && from.Is(types.NumericKind):
		return numericCall(name, left, right)
	case sameKind && name == "-" && types.DateKind <= from.Kind && from.Kind <= types.TimestampTZKind:
		return binaryOp(left, right, subtractTimes)
	}
	return unsupported
}

func numericCall(name string, left, right term) term {
	switch name {
	case "+", "-":
		left, right = aligned(left, right)
		return binaryOp(left, right, integerOperators[name])
	case "*":
		if right.divisor != nil {
			left, right = right, left
		}
		if left.scale+right.scale > types.MaxPrecision {
			return unsupported
		}
		product := binaryOp(term{eval: left.eval}, right, multiply)
		product.scale, product.divisor, product.rounded = left.scale+right.scale, left.divisor, true
		return product
	case "/":
		left = left.rescaled(max(left.scale, right.scale))
		return term{eval: left.whole(), scale: left.scale - right.scale, divisor: right.whole()}
	}
	return unsupported
}

// inRange makes a term unsure where it does not fit a narrow integer type.
func inRange(t term, result types.Type) term {
	switch result.Kind {
	case types.Int2Kind:
		return unary(t, func(a int64) (int64, bool) { return a, a == int64(int16(a)) })
	case types.Int4Kind:
		return unary(t, func(a int64) (int64, bool) { return a, a == int64(int32(a)) })
	}
	return t
}

var integerOperators = map[string]func(a, b int64) (int64, bool){
	"+": func(a, b int64) (int64, bool) { return a + b, (a+b^a)&(a+b^b) >= 0 },
	"-": func(a, b int64) (int64, bool) { return a - b, (a^b)&(a-b^a) >= 0 },
	"*": multiply,
	"/": func(a, b int64) (int64, bool) { return a / max(b, 1), b > 0 },
	"%": func(a, b int64) (int64, bool) { return a % max(b, 1), b > 0 },
}

func multiply(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - a>>63&b - b>>63&a
	return int64(low), signedHigh == int64(low)>>63
}

// subtractTimes is unsure of infinities, which lie at the ends of the lane's range.
func subtractTimes(a, b int64) (int64, bool) { return a - b, -1<<62 < min(a, b) && max(a, b) < 1<<62 }

// These are unsure of any result that may be an overflow or an underflow.
var floatOperators = map[string]func(a, b int64) (int64, bool){
	"+": func(a, b int64) (int64, bool) { return finite(toFloat(a)+toFloat(b), true) },
	"-": func(a, b int64) (int64, bool) { return finite(toFloat(a)-toFloat(b), true) },
	"*": func(a, b int64) (int64, bool) { return finite(toFloat(a)*toFloat(b), a == 0 || b == 0) },
	"/": func(a, b int64) (int64, bool) { return finite(toFloat(a)/toFloat(b), a == 0) },
}

func finite(f float64, mayBeZero bool) (int64, bool) {
	return fromFloat(f), f-f == 0 && (f != 0 || mayBeZero)
}
