package pattern

import (
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

var verdictsOf = map[compare.Op]verdicts{
	compare.Equal: {0, 1, 0}, compare.NotEqual: {1, 0, 1},
	compare.Less: {1, 0, 0}, compare.LessOrEqual: {1, 1, 0},
	compare.Greater: {0, 0, 1}, compare.GreaterOrEqual: {0, 1, 1},
}

func (c scalarCompiler) compare(e *plan.Compare) term {
	verdicts, strict := verdictsOf[e.Op]
	if !strict {
		return c.distinctness(e)
	}
	if !fitsLane(e.Left.Type()) {
		return c.compareLeaves(c.leaf(e.Left), c.leaf(e.Right), verdicts)
	}
	var result term
	switch left, right := aligned(c.compile(e.Left), c.compile(e.Right)); {
	case left.divisor != nil:
		result = compareFraction(left, right, verdicts)
	case right.divisor != nil:
		result = compareFraction(right, left, verdicts.mirrored())
	case e.Left.Type().IsFloat():
		result = binaryOp(left, right, verdicts.ofFloats)
	default:
		result = binaryOp(left, right, verdicts.ofIntegers)
	}
	return term{eval: result.eval}
}

// distinctness compiles IS DISTINCT FROM or its opposite, between leaves.
func (c scalarCompiler) distinctness(e *plan.Compare) term {
	a, b := c.leaf(e.Left), c.leaf(e.Right)
	if a == nil || b == nil || a.values == nil || b.values == nil {
		return unsupported
	}
	differ := c.compare(&plan.Compare{Op: compare.NotEqual, Left: e.Left, Right: e.Right}).eval
	left, right, flip, out := c.leafRows(a), c.leafRows(b), vector.BoolLane(e.Op == compare.NotDistinct), new(buffer)
	return term{eval: func(from, n int) chunk {
		values := differ(from, n)
		if values.unsure() {
			return values
		}
		var oneNull uint64
		if values.nulls != 0 {
			oneNull = left(from, n).nulls ^ right(from, n).nulls
		}
		for i, truth := range values.lanes {
			out[i] = (truth&^int64(values.nulls>>(i&63))|int64(oneNull>>(i&63)))&1 ^ flip
		}
		return chunk{lanes: out[:n]}
	}}
}

func (c scalarCompiler) compareLeaves(left, right *leaf, verdicts verdicts) term {
	if left == nil || right == nil || left.values == nil || right.values == nil {
		return unsupported
	}
	a, b := left.values, right.values
	if a.CodesIdentify() && a.Dict == b.Dict && (a.Dict.Sorted || verdicts == verdicts.mirrored()) {
		return binaryOp(c.leafLanes(left), c.leafLanes(right), verdicts.ofIntegers)
	}
	return binaryOp(term{eval: c.leafRows(left)}, term{eval: c.leafRows(right)}, func(out, aRows, bRows []int64) bool {
		for i := range out {
			out[i] = verdicts[1+vector.Compare(a, int(aRows[i]), b, int(bRows[i]))]
		}
		return true
	})
}

// compareFraction cross-multiplies. A true quotient is rounded to 16 digits or more,
// which cannot change the order of two different integers of fewer digits than that.
func compareFraction(fraction, other term, verdicts verdicts) term {
	const exactBelow = 1e14
	scaled := binaryOp(other, term{eval: fraction.divisor}, func(out, values, divisors []int64) bool {
		return multiply(out, values, divisors) && slices.Min(divisors) > 0
	})
	return binaryOp(term{eval: fraction.eval}, scaled, func(out, a, b []int64) bool {
		for i := range out {
			if min(a[i], b[i]) <= -exactBelow || max(a[i], b[i]) >= exactBelow || fraction.rounded && a[i] == b[i] {
				return false
			}
		}
		return verdicts.ofIntegers(out, a, b)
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
		return term{eval: unsupported.eval, scale: scale}
	}
	factor := int64(math.Pow10(int(scale - t.scale)))
	if lane, ok := product(t.constant, factor); ok && t.isConstant {
		return constantTerm(lane, scale)
	}
	result := binaryOp(term{eval: t.eval}, constantTerm(factor, 0), multiply)
	result.scale, result.divisor, result.rounded = scale, t.divisor, t.rounded
	return result
}

func (c scalarCompiler) call(e *plan.Call) term {
	switch len(e.Args) {
	case 1:
		return c.unaryCall(e.Func.Name, e.Args[0], e.Type())
	case 2:
		if isEpochOfDifference(e) {
			const microScale = 6
			return term{eval: c.compile(e.Args[1]).whole(), scale: microScale}
		}
		return c.binaryCall(e.Func.Name, e.Args[0], e.Args[1], e.Type())
	}
	return unsupported
}

// isEpochOfDifference reports whether e is the seconds between two times. Other intervals may have months, which count otherwise.
func isEpochOfDifference(e *plan.Call) bool {
	field, isConst := e.Args[0].(*plan.Const)
	difference, isCall := e.Args[1].(*plan.Call)
	return e.Func.Name == "extract" && isConst && strings.EqualFold(field.Value.Text, "epoch") &&
		isCall && difference.Func.Name == "-" && difference.Type().Is(types.IntervalKind) && !difference.Args[0].Type().Is(types.IntervalKind)
}

func (c scalarCompiler) unaryCall(name string, arg plan.Expr, result types.Type) term {
	if !result.IsNumber() || !arg.Type().IsNumber() {
		return unsupported
	}
	switch operand := c.compile(arg); {
	case name == "cast":
		return cast(operand, arg.Type(), result)
	case name == "abs" && result.IsFloat():
		return unary(operand, func(out, a []int64) bool {
			return each(out, a, func(a int64) (int64, bool) { return a & math.MaxInt64, true })
		})
	case name == "abs":
		return inRange(unary(operand, absolute), result)
	case name == "-" && result.IsFloat():
		return binaryOp(constantTerm(fromFloat(-1), 0), operand, floatKernels["*"])
	case name == "-":
		return inRange(binaryOp(constantTerm(0, operand.scale), operand, subtract), result)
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
		return unary(operand, func(out, a []int64) bool {
			return each(out, a, func(a int64) (int64, bool) { return fromFloat(float64(a) / divisor), -1<<53 < a && a < 1<<53 })
		})
	}
	return unsupported
}

func (c scalarCompiler) binaryCall(name string, leftArg, rightArg plan.Expr, result types.Type) term {
	left, right, from := c.compile(leftArg), c.compile(rightArg), leftArg.Type()
	sameKind := from.Kind == rightArg.Type().Kind && !from.Array
	switch {
	case result.Is(types.Float8Kind) && sameKind && from.IsFloat() && floatKernels[name] != nil:
		return binaryOp(left, right, floatKernels[name])
	case result.IsInteger() && from.IsInteger() && rightArg.Type().IsInteger() && integerKernels[name] != nil:
		return inRange(binaryOp(left, right, integerKernels[name]), result)
	case sameKind && result.Is(types.NumericKind) && from.Is(types.NumericKind):
		return numericCall(name, left, right)
	case sameKind && name == "-" && types.DateKind <= from.Kind && from.Kind <= types.TimestampTZKind:
		return inRange(binaryOp(left, right, subtractTimes), result)
	}
	return unsupported
}

func numericCall(name string, left, right term) term {
	switch name {
	case "+", "-":
		left, right = aligned(left, right)
		return binaryOp(left, right, integerKernels[name])
	case "*":
		if right.divisor != nil {
			left, right = right, left
		}
		if left.scale+right.scale > types.MaxPrecision {
			return unsupported
		}
		result := binaryOp(term{eval: left.eval}, right, multiply)
		result.scale, result.divisor, result.rounded = left.scale+right.scale, left.divisor, true
		return result
	case "/":
		left = left.rescaled(max(left.scale, right.scale))
		return term{eval: left.whole(), scale: left.scale - right.scale, divisor: right.whole()}
	}
	return unsupported
}

// inRange makes a term unsure where it does not fit a narrow integer type.
func inRange(t term, result types.Type) term {
	bits, narrow := map[types.Kind]uint{types.Int2Kind: 16, types.Int4Kind: 32}[result.Kind]
	if !narrow {
		return t
	}
	eval, half := t.whole(), uint64(1)<<(bits-1)
	return term{eval: func(from, n int) chunk {
		result := eval(from, n)
		var excess uint64
		for _, lane := range result.lanes {
			excess |= uint64(lane) + half
		}
		if excess>>bits != 0 && result.nulls != allRows(n) {
			return chunk{}
		}
		return result
	}}
}
