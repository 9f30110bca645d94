package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// setFuncs are the functions that return sets, apart from those of package function.
var setFuncs = map[string]bool{"unnest": true, "generate_series": true, "generate_subscripts": true}

func returnsSet(name string) bool {
	_, registered := function.RowType(name)
	return registered || setFuncs[name]
}

// setRow reads a row of a set. One that is itself an array is unnested as text, and read back here.
func (a *analyzer) setRow(element plan.Column, e *ast.Call) plan.Expr {
	if row, _ := function.RowType(e.Func.Name.Name); row.Array {
		return a.convert(element.Ref(), row, function.Explicit, e)
	}
	return element.Ref()
}

// setCalls collects the set-returning calls of a select list. Calls nested equally deep run in step.
type setCalls struct {
	levels  [][]plan.SetCall
	levelOf map[plan.ColumnID]int
	uses    int
}

func (s *setCalls) used() int {
	if s == nil {
		return 0
	}
	return s.uses
}

func (b *binder) setCallInExpr(e *ast.Call) plan.Expr {
	sets := b.sets
	if sets == nil {
		return b.failf(e, sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.clause)
	}
	call := b.setCall(b.functionMeant(e), e, b.operands(e.Args...))
	sets.uses++
	level := sets.depthOf(call.Args...)
	if level == len(sets.levels) {
		sets.levels = append(sets.levels, nil)
	}
	for _, earlier := range sets.levels[level] {
		if earlier.Func == call.Func && slices.EqualFunc(earlier.Args, call.Args, plan.SameExpr) {
			return b.setRow(earlier.Output, e)
		}
	}
	if sets.levelOf == nil {
		sets.levelOf = map[plan.ColumnID]int{}
	}
	if len(sets.levelOf) == maxColumns {
		return b.failf(e, sqlerr.TooManyColumns, "a query can have at most %d set-returning calls", maxColumns)
	}
	sets.levels[level], sets.levelOf[call.Output.ID] = append(sets.levels[level], call), level
	return b.setRow(call.Output, e)
}

// depthOf returns how many levels must have run before exprs can be computed.
func (s *setCalls) depthOf(exprs ...plan.Expr) int {
	depth := 0
	if len(s.levels) > 0 {
		for _, column := range plan.ColumnsRead(exprs...) {
			if level, ok := s.levelOf[column.ID]; ok {
				depth = max(depth, level+1)
			}
		}
	}
	return depth
}

// behind returns the columns that exprs read, directly or through the arguments of the calls.
func (s *setCalls) behind(exprs ...plan.Expr) plan.ColumnSet {
	read := plan.NewColumnSet(plan.ColumnsRead(exprs...)...)
	for _, calls := range slices.Backward(s.levels) {
		for _, call := range calls {
			if read[call.Output.ID] {
				read.Add(plan.ColumnsRead(call.Args...)...)
			}
		}
	}
	return read
}

// expand runs the calls whose outputs are wanted, and forgets them.
func (s *setCalls) expand(input plan.Node, wanted func(plan.SetCall) bool, regroup func(plan.Expr) plan.Expr) plan.Node {
	for level, calls := range s.levels {
		node := &plan.Expand{Input: input}
		s.levels[level] = slices.DeleteFunc(calls, func(call plan.SetCall) bool {
			if wanted(call) {
				node.Calls = append(node.Calls, call)
			}
			return wanted(call)
		})
		if len(node.Calls) > 0 {
			plan.ReplaceExprs(node, regroup)
			input = node
		}
	}
	return input
}

func (a *analyzer) setCall(name string, at ast.Node, args []operand) plan.SetCall {
	var array plan.Expr
	switch {
	case name == "generate_series":
		return a.series(name, at, args)
	case name == "generate_subscripts" && len(args) == 2:
		first, last := operand{integer(1, types.Int4), at}, operand{a.apply("array_length", at, args...), at}
		return a.series(name, at, []operand{a.shifted(first, args[0], -1), a.shifted(last, args[0], -1)})
	case function.Exists(name):
		array = a.apply(name, at, args...)
	case name == "unnest" && len(args) == 1 && args[0].Type().Array:
		array = args[0].Expr
	case name == "unnest" && len(args) == 1 && args[0].Type() == types.Unknown:
		array = a.failf(at, sqlerr.AmbiguousFunction, "function unnest(unknown) is not unique")
	default:
		array = a.fail(at, noSuchOverload(name, args))
	}
	return plan.SetCall{Func: plan.Unnest, Args: []plan.Expr{array}, Output: a.column(name, array.Type().Elem())}
}

var seriesOverloads = [][]types.Type{
	{types.Int4, types.Int4}, {types.Int4, types.Int4, types.Int4},
	{types.Int8, types.Int8}, {types.Int8, types.Int8, types.Int8},
	{types.Numeric, types.Numeric}, {types.Numeric, types.Numeric, types.Numeric},
	{types.Timestamp, types.Timestamp, types.Interval}, {types.TimestampTZ, types.TimestampTZ, types.Interval},
}

func (a *analyzer) series(name string, at ast.Node, args []operand) plan.SetCall {
	chosen, err := function.Choose(name, seriesOverloads, typesOf(exprsOf(args)))
	if err != nil {
		return plan.SetCall{Output: a.column(name, a.fail(at, err).Type())}
	}
	result := seriesOverloads[chosen][0]
	exprs := a.arguments(args, seriesOverloads[chosen])
	if len(exprs) == 2 {
		exprs = append(exprs, a.convert(integer(1, types.Int4), result, function.Implicit, at))
	}
	if result == types.Numeric {
		result.Scale = max(args[0].Type().Scale, 0)
	}
	return plan.SetCall{Func: plan.GenerateSeries, Args: exprs, Output: a.column(name, result)}
}

// setsComeLast reports whether DISTINCT ON picks its rows before the select list's sets multiply them.
// As in PostgreSQL it does if there is an ORDER BY, and no key reads a set.
func (s *selection) setsComeLast(order []placedKey, distinctOn []int) bool {
	readsSet := func(place int) bool { return s.sets.depthOf(s.targets[place].expr) > 0 }
	return s.sets.used() > 0 && len(order) > 0 && len(distinctOn) > 0 && !slices.ContainsFunc(distinctOn, readsSet) &&
		!slices.ContainsFunc(order, func(key placedKey) bool { return readsSet(key.place) })
}

// firstOfEach applies ORDER BY and DISTINCT ON ahead of the select list.
func (s *selection) firstOfEach(input plan.Node, order []placedKey, distinctOn []int) plan.Node {
	p := s.extend(input)
	computed := map[int]plan.Column{}
	column := func(place int) plan.Column {
		computed[place] = p.key(s.targets[place].expr)
		return computed[place]
	}
	keys := mapSlice(order, func(key placedKey) plan.SortKey {
		return plan.SortKey{Column: column(key.place), Direction: key.Direction}
	})
	groups := distinctColumns(mapSlice(distinctOn, column))
	for place, key := range computed {
		s.targets[place].expr = key.Ref()
	}
	return &plan.DistinctOn{Input: &plan.Sort{Input: p.node(), Keys: keys}, Keys: groups}
}
