package executor

import (
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// inequality is a comparison that holds wherever some condition does. It may hold for more rows than that.
type inequality struct {
	left                plan.Expr
	op                  compare.Op
	right               plan.Expr
	finiteOnly, written bool // see bound
}

// inequalities returns what a condition implies, in the spellings in which people write a band or an overlap.
func inequalities(condition plan.Expr) []inequality {
	if args := argumentsOf(condition, "overlaps"); len(args) == 4 {
		return ofOverlaps(args)
	}
	if call, ok := condition.(*plan.Call); ok && len(call.Args) == 2 && call.Args[1].Type() == types.Inet {
		return ofContainment(call)
	}
	c, ok := condition.(*plan.Compare)
	if !ok || !c.Op.IsLess() && !c.Op.IsGreater() {
		return nil
	}
	less, op, greater := c.Left, c.Op, c.Right
	if op.IsGreater() {
		less, op, greater = greater, op.Mirrored(), less
	}
	return slices.Concat(
		[]inequality{{left: less, op: op, right: greater, written: true}},
		ofDifference(less, compare.LessOrEqual, greater),
		ofDifference(greater, compare.GreaterOrEqual, less),
		ofExtremes(argumentsOf(less, "greatest"), argumentsOf(greater, "least")))
}

// ofOverlaps takes the arguments of (a, b) OVERLAPS (c, d): neither period ends before the other begins.
func ofOverlaps(args []plan.Expr) []inequality {
	var firsts, lasts [2]plan.Expr
	for i := range 2 {
		start, end := args[2*i], args[2*i+1]
		if end.Type().Is(types.IntervalKind) {
			end = builtIn("+", start, end)
		}
		firsts[i], lasts[i] = builtIn("least", start, end), builtIn("greatest", start, end)
		if firsts[i] == nil || lasts[i] == nil {
			return nil
		}
	}
	return []inequality{
		{left: firsts[0], op: compare.LessOrEqual, right: lasts[1]},
		{left: firsts[1], op: compare.LessOrEqual, right: lasts[0]},
	}
}

// ofContainment takes "address << network" and its kin: the address sorts between the network's first and its last.
func ofContainment(call *plan.Call) []inequality {
	address, network := call.Args[0], call.Args[1]
	switch call.Func.Name {
	case "<<", "<<=":
	case ">>", ">>=":
		address, network = network, address
	default:
		return nil
	}
	const longestMask = -1
	first := builtIn("least", builtIn("network", network), network) // an inet, where network alone gives a cidr
	last := builtIn("set_masklen", builtIn("broadcast", network), laneConstant(types.Int4, longestMask))
	return []inequality{{left: first, op: compare.LessOrEqual, right: address}, {left: address, op: compare.LessOrEqual, right: last}}
}

// ofExtremes takes the arguments of greatest(starts) < least(ends): no start is after any end. Both functions skip a NULL.
func ofExtremes(starts, ends []plan.Expr) []inequality {
	if len(starts) != 2 || len(ends) != 2 || !starts[0].Type().OrdersAsInteger() {
		return nil
	}
	orElse := func(e plan.Expr, lane int64) plan.Expr {
		return &plan.Coalesce{Operands: []plan.Expr{e, laneConstant(e.Type(), lane)}, Result: e.Type()}
	}
	var implied []inequality
	for _, start := range starts {
		for _, end := range ends {
			implied = append(implied, inequality{left: orElse(start, math.MinInt64), op: compare.LessOrEqual, right: orElse(end, math.MaxInt64)})
		}
	}
	return implied
}

// ofDifference solves "x - y op limit" for x and for y, where op is <= or >=. The difference may stand in abs,
// in extract(epoch FROM ...), or in the cast that a limit with decimals puts round it.
func ofDifference(e plan.Expr, op compare.Op, limit plan.Expr) []inequality {
	e, absolute, unit := unwrapDifference(e)
	args := argumentsOf(e, "-")
	if len(args) != 2 || absolute && op.IsGreater() {
		return nil
	}
	x, y := args[0], args[1]
	ofNumbers := x.Type().IsNumber() && y.Type().IsNumber()
	ofTimes := x.Type().Base() == y.Type().Base() && hasDate(x.Type())
	if !ofNumbers && !ofTimes {
		return nil
	}
	limit = limitOfDifference(e.Type(), op, limit, unit)
	solve := func(x, y plan.Expr) []inequality {
		above, below := builtIn("+", y, limit), builtIn("-", x, limit)
		if above == nil || below == nil {
			return nil
		}
		isFloat := e.Type().IsFloat()
		return []inequality{
			{left: x, op: op, right: above, finiteOnly: isFloat},
			{left: y, op: op.Mirrored(), right: below, finiteOnly: isFloat},
		}
	}
	if absolute {
		return append(solve(x, y), solve(y, x)...)
	}
	return solve(x, y)
}

func hasDate(t types.Type) bool {
	return t.Is(types.DateKind) || t.Is(types.TimestampKind) || t.Is(types.TimestampTZKind)
}

// unwrapDifference looks through the calls that keep the order of a difference, or of its size.
// Unless it is zero, unit tells how many steps of the difference's lane make one of e.
func unwrapDifference(e plan.Expr) (inner plan.Expr, absolute bool, unit float64) {
	for {
		call, ok := e.(*plan.Call)
		if !ok || len(call.Args) == 0 {
			return e, absolute, unit
		}
		last := call.Args[len(call.Args)-1]
		switch name, to := call.Func.Name, call.Type(); {
		case name == "abs":
			absolute = true
		case name == "cast" && last.Type().IsInteger() && (to == types.Numeric || to == types.Float8):
			unit = 1
		case (name == "extract" || name == "date_part") && isEpoch(call.Args[0]) && last.Type().Is(types.IntervalKind):
			unit = float64(datetime.Second)
		default:
			return e, absolute, unit
		}
		e = last
	}
}

func isEpoch(field plan.Expr) bool {
	constant, ok := field.(*plan.Const)
	return ok && strings.EqualFold(constant.Value.Text, "epoch")
}

// limitOfDifference returns a limit that can be added to an operand of a difference of type t, or nil.
// Wherever something is rounded, the limit moves outwards by more than that.
func limitOfDifference(t types.Type, op compare.Op, limit plan.Expr, unit float64) plan.Expr {
	const slack = 1e-6 // several times the precision of a real
	outwards := 1.0
	if op.IsGreater() {
		outwards = -1
	}
	if t.IsFloat() {
		margin := builtIn("*", builtIn("abs", limit), &plan.Const{Value: vector.FloatValue(outwards * slack)})
		return builtIn("+", limit, margin)
	}
	if unit == 0 && !t.Is(types.IntervalKind) {
		return limit
	}
	steps := numberIn(limit) * max(unit, 1)
	steps += outwards * (1 + math.Abs(steps)*slack)
	switch size := math.Abs(steps); {
	case t.Is(types.IntervalKind) && size < math.MaxInt64/2:
		// Microseconds alone: days and months would be added by the calendar.
		return laneConstant(types.Interval, int64(steps))
	case t.IsInteger() && size < math.MaxInt32:
		return laneConstant(types.Int4, int64(steps))
	}
	return nil
}

// numberIn returns a constant number, or the microseconds of a constant interval, or else NaN.
func numberIn(e plan.Expr) float64 {
	constant, ok := e.(*plan.Const)
	if !ok || constant.Value.Null {
		return math.NaN()
	}
	switch x := constant.Value; {
	case x.Type.IsInteger():
		return float64(x.Lane)
	case x.Type.IsFloat():
		return x.Float()
	case x.Type.Is(types.NumericKind):
		return decimal.Of(x).Float64()
	case x.Type.Is(types.IntervalKind):
		days, micros := vector.IntervalLength(x.High, x.Lane)
		return float64(days)*float64(datetime.Day) + float64(micros)
	}
	return math.NaN()
}

func laneConstant(t types.Type, lane int64) plan.Expr {
	return &plan.Const{Value: vector.Value{Type: t, Lane: lane}}
}

// argumentsOf returns the arguments of e if it calls the named built-in function.
func argumentsOf(e plan.Expr, name string) []plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Func.Name == name {
		return call.Args
	}
	return nil
}

// builtIn returns a call, or nil if an argument is nil or no overload takes them.
func builtIn(name string, args ...plan.Expr) plan.Expr {
	if slices.Contains(args, nil) {
		return nil
	}
	given := make([]function.Arg, len(args))
	for i, arg := range args {
		given[i].Type = arg.Type()
	}
	scalar, err := function.Resolve(name, given)
	if err != nil {
		return nil
	}
	call := &plan.Call{Func: scalar, Args: args}
	for i, arg := range args {
		if arg.Type() == scalar.Args[i] {
			continue
		}
		cast, err := function.Cast(arg.Type(), scalar.Args[i], function.Implicit)
		if err != nil {
			return nil
		}
		call.Args[i] = &plan.Call{Func: cast, Args: []plan.Expr{arg}}
	}
	return call
}
