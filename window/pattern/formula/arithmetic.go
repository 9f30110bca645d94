package formula

import (
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// limits holds, for each type that arithmetic can overflow, a magnitude up to which it surely does not.
// Doubles need none: see maxDegree.
var limits = map[types.Kind]float64{
	types.Int2Kind: math.MaxInt16, types.Int4Kind: math.MaxInt32, types.Int8Kind: 9e18, types.NumericKind: 1e37, types.Float4Kind: 1e38,
	types.DateKind: 7e5, types.TimestampKind: 6e16, types.TimestampTZKind: 6e16, types.IntervalKind: 1e18,
}

func isArithmetic(t types.Type) bool { return t.IsNumber() || t.HasSeconds() || t.Is(types.DateKind) }

// NumberAt returns a value that is not NULL as the view Numbers has it, and whether it is ordinary, not an oddity.
// A narrow numeric is its lane.
func NumberAt(v *vector.Vector, row int) (number float64, ordinary bool) {
	switch {
	case v.Type.IsFloat():
		number = v.Floats()[row]
		return number, number == 0 || math.Abs(number) >= 1e-30 && math.Abs(number) <= 1e30
	case v.Type.Is(types.IntervalKind):
		// Each field can overflow by itself.
		months, days := vector.UnpackMonthsDays(v.High[row])
		length, _ := vector.IntervalMicros(v.High[row], v.Data[row])
		return float64(length), math.Abs(float64(months)) < 1e4 && math.Abs(float64(days)) < 1e6 && math.Abs(float64(v.Data[row])) < 1e17
	case !v.IsNarrow():
		number = decimal.At(v, row).Float64()
		return number, number == 0 && decimal.At(v, row).Sign() == 0 || math.Abs(number) >= 1e-30 && math.Abs(number) <= 1e30
	}
	// An infinite date or timestamp is at an end of the lane.
	return float64(v.Data[row]), v.Data[row] != math.MaxInt64 && v.Data[row] != math.MinInt64
}

// arithmetic returns the form of a number or a time, or nil.
func (n *normalizer) arithmetic(e plan.Expr) *value {
	n.budget--
	if !isArithmetic(e.Type()) || n.budget < 0 {
		return nil
	}
	if c, ok := e.(*plan.Const); ok {
		return valueOfConstant(c.Value)
	}
	if a, ok := n.atom(e); ok && !isOffset(e) {
		return a.value()
	}
	switch e := e.(type) {
	case *plan.Call:
		return n.call(e)
	case *plan.Let:
		body, doubt, ok := n.inlined(e)
		if !ok {
			return nil
		}
		if v := n.arithmetic(body); v != nil {
			return v.withDoubt(anyOf(doubt, v.doubt))
		}
	}
	whens, otherwise := branchesOf(e)
	if otherwise == nil {
		return nil
	}
	result := n.arithmetic(otherwise)
	for _, when := range slices.Backward(whens) {
		condition, then := n.logic(when.Condition), n.arithmetic(when.Result)
		if then == nil || result == nil {
			return nil
		}
		doubt := anyOf(condition.doubt, choose(condition.yes, then.doubt, result.doubt))
		result = chooseValue(branch, condition.yes, then, result).withDoubt(doubt)
	}
	return result
}

// isOffset reports whether e adds a constant to an exact value of some row, as a.price + 1 does.
// As a term it would need a column of its own, where the polynomial needs only the constant.
func isOffset(e plan.Expr) bool {
	sum, ok := e.(*plan.Call)
	if !ok || len(sum.Args) != 2 || sum.Func.Name != "+" && sum.Func.Name != "-" || sum.Type().IsFloat() || !isPlainOperation(sum) {
		return false
	}
	navigates := isNullWithoutRow(sum.Args[0])
	_, isConst := sum.Args[1].(*plan.Const)
	return navigates && isConst && isArithmetic(sum.Type())
}

func valueOfConstant(c vector.Value) *value {
	if c.Null {
		return leaf(fraction{})
	}
	v, err := c.Vector()
	if err != nil {
		return nil
	}
	number, ordinary := NumberAt(v, 0)
	if !ordinary {
		return nil
	}
	result := constantValue(number)
	result.fraction.numerator[0].Scale = ScaleOf(v)
	if number != math.Trunc(number) || c.Type.Is(types.NumericKind) && !v.IsNarrow() {
		return result.rounded(fineRounding)
	}
	return result
}

// ScaleOf returns the power of ten by which NumberAt's results are too large.
func ScaleOf(v *vector.Vector) int {
	if v.Type.Is(types.NumericKind) && v.IsNarrow() {
		return int(v.Scale)
	}
	return 0
}

func (n *normalizer) call(e *plan.Call) *value {
	result := e.Type()
	var v *value
	switch name := e.Func.Name; {
	case name == "greatest" || name == "least":
		return n.extreme(e.Args, name == "greatest")
	case name == "cast" && len(e.Args) == 1:
		v = cast(n.arithmetic(e.Args[0]), e.Args[0].Type(), result)
	case isEpochOfDifference(e):
		v = n.arithmetic(e.Args[1]).scaled(leaf(fraction{numerator: Polynomial{{Coefficient: 1, Scale: 6}}}), fraction.times)
		if result.IsFloat() {
			v = v.rounded(fineRounding)
		}
	case len(e.Args) == 1 && (result.IsNumber() || name == "-"):
		v = unary(name, n.arithmetic(e.Args[0]))
	case len(e.Args) == 2 && isPlainOperation(e):
		v = binary(name, n.arithmetic(e.Args[0]), n.arithmetic(e.Args[1]))
	}
	if result.Is(types.Float4Kind) {
		v = v.rounded(coarseRounding)
	}
	if limit, ok := limits[result.Kind]; ok && !e.Func.Infallible {
		v = v.limited(limit)
	}
	return v
}

func (n *normalizer) extreme(args []plan.Expr, isGreatest bool) *value {
	kind := least
	if isGreatest {
		kind = greatest
	}
	result := n.arithmetic(args[0])
	for _, arg := range args[1:] {
		result = chooseValue(kind, nil, result, n.arithmetic(arg))
	}
	return result
}

func cast(v *value, from, to types.Type) *value {
	const microsPerDay = 86_400_000_000
	exact := from.IsInteger() || from.Is(types.NumericKind)
	switch {
	case from.IsInteger() && (to.IsInteger() || to.IsFloat()), from.IsFloat() && to.Is(types.Float8Kind):
		return v
	case exact && to.Is(types.NumericKind) && to.Precision == 0:
		return v
	case exact && to.Is(types.Float8Kind):
		return v.rounded(fineRounding)
	case from.Is(types.DateKind) && to == types.Timestamp:
		return v.scaled(constantValue(microsPerDay), fraction.times)
	}
	return nil
}

func unary(name string, v *value) *value {
	switch name {
	case "+":
		return v
	case "-":
		return v.negated()
	case "abs", "@":
		absolute := chooseValue(greatest, nil, v, v.negated())
		if absolute != nil {
			absolute.alike, absolute.doubt = true, v.doubt
		}
		return absolute
	}
	return nil
}

func binary(name string, left, right *value) *value {
	switch {
	case left == nil || right == nil:
		return nil
	case name == "+":
		return left.plus(right)
	case name == "-":
		return left.plus(right.negated())
	case name == "*" && left.sign() != 0:
		return right.scaled(left, fraction.times)
	case name == "*":
		return left.scaled(right, fraction.times)
	}
	quotient := left.scaled(right, fraction.over)
	if quotient == nil {
		return nil
	}
	return quotient.withDoubt(anyOf(quotient.doubt, right.compared(compare.Equal, false).yes))
}

// isPlainOperation reports whether a call of two arguments computes what the same operation on their numbers does.
func isPlainOperation(e *plan.Call) bool {
	name, result, left, right := e.Func.Name, e.Type(), e.Args[0].Type(), e.Args[1].Type()
	adds := name == "+" || name == "-"
	switch {
	case left.IsNumber() && right.IsNumber():
		// Integers divide with a remainder, and the product of two reals can underflow.
		return adds || !result.Is(types.Float4Kind) && (name == "*" || name == "/" && !result.IsInteger())
	case !adds || left.Array || right.Array:
		return false
	case left.Kind == right.Kind:
		return isArithmetic(left)
	case left.Is(types.DateKind):
		return right.IsInteger()
	}
	// Months vary in length, and so do days in a time zone.
	length, isConst := e.Args[1].(*plan.Const)
	if !isConst || !right.Is(types.IntervalKind) {
		return false
	}
	months, days := vector.UnpackMonthsDays(length.Value.High)
	return months == 0 && (left.Is(types.TimestampKind) || left.Is(types.TimestampTZKind) && days == 0)
}

// isEpochOfDifference reports whether e is the seconds between two times. Other intervals may have years, which count otherwise.
func isEpochOfDifference(e *plan.Call) bool {
	if e.Func.Name != "extract" && e.Func.Name != "date_part" {
		return false
	}
	field, isConst := e.Args[0].(*plan.Const)
	difference, isCall := e.Args[1].(*plan.Call)
	return isConst && strings.EqualFold(field.Value.Text, "epoch") && isCall && difference.Func.Name == "-" &&
		difference.Type().Is(types.IntervalKind) && !difference.Args[0].Type().Is(types.IntervalKind)
}
