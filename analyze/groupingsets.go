package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// Several grouping sets take one Aggregate. Each input row is repeated for every set,
// with the set's number as a further key, and with NULL for the keys that the set leaves out.

// The limits are PostgreSQL's.
const (
	maxGroupingSets      = 4096
	maxGroupingArguments = 31
)

// groupingSet holds places among the keys, in order.
type groupingSet []int

func (set groupingSet) with(other groupingSet) groupingSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, other))))
}

// groupingCall is a call of GROUPING. It runs as an aggregate, whose argument is known once the sets are.
type groupingCall struct {
	call *plan.AggregateCall
	args []operand
}

// groupBy analyzes the keys and the sets of a GROUP BY.
func (s *selection) groupBy(items []ast.Expr) {
	g := &s.grouping
	g.outputs, g.earlierTwins = map[int]int{}, map[int]int{}
	g.hasSets = slices.ContainsFunc(items, func(item ast.Expr) bool {
		listed, ok := item.(*ast.GroupingSets)
		return ok && listed.Kind != ast.AllOutputs
	})
	g.sets = s.crossedSets(items)
}

// crossedSets returns the sets of a list of GROUP BY: every way to take one from each item.
func (s *selection) crossedSets(items []ast.Expr) []groupingSet {
	sets := []groupingSet{nil}
	for _, item := range items {
		choices := s.groupingSets(item)
		s.checkSetCount(len(sets)*len(choices), item)
		if s.err != nil {
			break
		}
		var crossed []groupingSet
		for _, set := range sets {
			crossed = append(crossed, mapSlice(choices, set.with)...)
		}
		sets = crossed
	}
	return sets
}

func (s *selection) groupingSets(item ast.Expr) []groupingSet {
	listed, ok := item.(*ast.GroupingSets)
	if !ok {
		return []groupingSet{s.keySet(item)}
	}
	if listed.Kind == ast.AllOutputs {
		return []groupingSet{s.allOutputKeys()}
	}
	if listed.Kind == ast.DistinctSets {
		sets := s.crossedSets(listed.Items)
		slices.SortFunc(sets, slices.Compare)
		return slices.CompactFunc(sets, slices.Equal)
	}
	var sets []groupingSet
	if listed.Kind != ast.ListedSets {
		sets = append(sets, nil)
	}
	for _, part := range listed.Items {
		switch listed.Kind {
		case ast.Rollup:
			sets = append(sets, sets[len(sets)-1].with(s.keySet(part)))
		case ast.Cube:
			sets = append(sets, mapSlice(sets, s.keySet(part).with)...)
		default:
			sets = append(sets, s.groupingSets(part)...)
		}
		s.checkSetCount(len(sets), item)
		if s.err != nil {
			break
		}
	}
	return sets
}

// keySet analyzes one key, or several in parentheses.
func (s *selection) keySet(item ast.Expr) groupingSet {
	return groupingSet(nil).with(mapSlice(fieldsOfRows([]ast.Expr{item}), s.groupKey))
}

func (s *selection) checkSetCount(count int, at ast.Node) {
	if count > maxGroupingSets {
		s.failf(at, sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
}

// groupingCall analyzes GROUPING(key, ...).
func (b *binder) groupingCall(e *ast.Call) plan.Expr {
	inside := *b
	inside.inAggregate, inside.windows, inside.sets = true, nil, nil
	args := inside.operands(e.Args...)
	owner := b.ownerOf(plan.ColumnsRead(exprsOf(args)...))
	switch {
	case len(args) == 0 || len(args) > maxGroupingArguments:
		return b.failf(e, sqlerr.TooManyArguments, "GROUPING must have from 1 to %d arguments", maxGroupingArguments)
	case owner.grouping == nil || b.pattern != nil:
		return b.failf(e, sqlerr.GroupingError, "grouping operations are not allowed in %s", owner.clause)
	case b.err != nil:
		return null(types.Int4)
	case owner.inAggregate:
		return b.fail(e, errNestedAggregate)
	}
	g := owner.grouping
	for _, earlier := range g.groupingCalls {
		if slices.EqualFunc(exprsOf(earlier.args), exprsOf(args), plan.SameExpr) {
			return g.results[slices.Index(g.calls, earlier.call)].Ref()
		}
	}
	least, err := aggregate.Resolve("min", []types.Type{types.Int4})
	if err != nil {
		return b.fail(e, err)
	}
	// Until then its argument is a column that nothing else reads, so that no other call is taken for the same.
	call := &plan.AggregateCall{Func: least, Args: []plan.Expr{b.column("grouping", types.Int4).Ref()}, Pos: b.pos(e)}
	g.groupingCalls = append(g.groupingCalls, groupingCall{call, args})
	return g.add(b.analyzer, "grouping", call, e)
}

// groupingBits gives the value of a call for each set: a bit for each argument, which is 1 if the set leaves it out.
func (s *selection) groupingBits(call groupingCall) []plan.Expr {
	g := &s.grouping
	bits := make([]int64, len(g.sets))
	for _, arg := range call.args {
		place := g.firstListed(s.keyPlace(arg.Expr))
		if place < 0 {
			s.failf(arg.at, sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
		}
		for i, set := range g.sets {
			bits[i] <<= 1
			if !slices.Contains(set, place) {
				bits[i] |= 1
			}
		}
	}
	return mapSlice(bits, func(value int64) plan.Expr { return integer(value, types.Int4) })
}

// spreadOverSets makes the Aggregate compute every set, and returns the keys that all of them have.
// It replaces each of the others, in grouping.keys, by a column that is NULL where a set leaves the key out.
func (s *selection) spreadOverSets(node *plan.Aggregate, at ast.Node) (common []plan.Column) {
	g := &s.grouping
	if len(g.sets) == 1 {
		for _, call := range g.groupingCalls {
			call.call.Args = s.groupingBits(call)
		}
		return node.Keys
	}
	var number plan.Expr
	node.Input, number = s.repeatForSets(node, at)
	keys := s.extend(node.Input)
	setKey := keys.add(number, "grouping_set")
	for place, key := range g.keys {
		holders := g.holdersOf(place)
		if len(holders) == len(g.sets) {
			common = append(common, key)
			continue
		}
		kept := plan.When{Condition: &plan.InList{Operand: number, List: holders}, Result: key.Ref()}
		g.keys[place] = keys.add(&plan.Case{Whens: []plan.When{kept}, Else: null(key.Type), Result: key.Type}, key.Name)
	}
	for _, call := range g.groupingCalls {
		bits := s.arrayOf(s.groupingBits(call), at)
		call.call.Args = []plan.Expr{s.apply(function.Subscript, at, operand{bits, at}, operand{setKey.Ref(), at})}
		call.call.Filter = nil
	}
	node.Input, node.Keys = keys.node(), distinctColumns(append([]plan.Column{setKey}, g.keys...))
	return common
}

// repeatForSets returns the Aggregate's input with each row once for every set, and that set's number.
func (s *selection) repeatForSets(node *plan.Aggregate, at ast.Node) (plan.Node, plan.Expr) {
	g := &s.grouping
	number := s.column("grouping_set", types.Int4)
	all := s.arrayOf(g.setsWhere(func(groupingSet) bool { return true }), at)
	repeated := &plan.Expand{Input: node.Input, Calls: []plan.SetCall{{Func: plan.Unnest, Args: []plan.Expr{all}, Output: number}}}
	empty := g.setsWhere(func(set groupingSet) bool { return len(set) == 0 })
	if len(empty) == 0 {
		return repeated, number.Ref()
	}
	// A set without keys has a group even over no rows. A join then makes a row for it, which the calls skip.
	total := s.column("grouping_set", types.Int4)
	totals := &plan.Values{Output: []plan.Column{total}, Rows: mapSlice(empty, func(e plan.Expr) []plan.Expr { return []plan.Expr{e} })}
	for _, call := range node.Calls {
		conditions := []plan.Expr{&plan.Not{Operand: &plan.IsNull{Operand: number.Ref()}}}
		if call.Filter != nil {
			conditions = append(conditions, call.Filter)
		}
		call.Filter = plan.Conjunction(conditions)
	}
	same := &plan.Compare{Op: compare.Equal, Left: number.Ref(), Right: total.Ref()}
	return &plan.Join{Kind: plan.FullJoin, Left: repeated, Right: totals, Condition: same},
		&plan.Coalesce{Operands: plan.Refs([]plan.Column{number, total}), Result: types.Int4}
}

// setsWhere returns the numbers, from one, of the sets that are wanted.
func (g *grouping) setsWhere(wanted func(groupingSet) bool) []plan.Expr {
	var numbers []plan.Expr
	for i, set := range g.sets {
		if wanted(set) {
			numbers = append(numbers, integer(int64(i+1), types.Int4))
		}
	}
	return numbers
}

// holdersOf returns the numbers of the sets that have the key at a place.
func (g *grouping) holdersOf(place int) []plan.Expr {
	return g.setsWhere(func(set groupingSet) bool { return slices.Contains(set, place) })
}

func (a *analyzer) arrayOf(elements []plan.Expr, at ast.Node) plan.Expr {
	return a.apply(function.ArrayConstructor, at, mapSlice(elements, func(e plan.Expr) operand { return operand{e, at} })...)
}

// regroupInside makes a subquery read the keys as the sets leave them.
func regroupInside(node plan.Node, keys map[plan.ColumnID]plan.Expr) {
	plan.ReplaceExprs(node, func(e plan.Expr) plan.Expr {
		plan.Inspect(e, func(part plan.Expr) bool {
			if subquery, ok := part.(*plan.Subquery); ok {
				regroupInside(subquery.Plan, keys)
			}
			return true
		})
		return plan.Substitute(e, keys)
	})
	for _, input := range plan.Inputs(node) {
		regroupInside(input, keys)
	}
}
