package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// inferSpan turns a time bound such as ts <= FIRST(ts) + 600 into a span, where every variable that can end a match has it.
// Rows are ordered by ts, so the bound then holds for the whole match. Left as a condition it would be tested on every
// later row of the partition, for every start row, and would keep the conditions from being bitmaps.
func (p *Program) inferSpan() {
	if len(p.node.OrderBy) == 0 {
		return
	}
	// The opener's row needs no bound, so that A B* qualifies.
	opener, hasOpener := p.node.Pattern.Opener()
	isOpener := func(v rpr.Variable) bool { return hasOpener && v == opener }
	enders := slices.DeleteFunc(p.node.Pattern.Enders(), isOpener)
	if len(enders) == 0 {
		return
	}
	for _, conjunct := range plan.Conjuncts(p.definitions[enders[0]]) {
		same := func(e plan.Expr) bool { return plan.SameExpr(e, conjunct) }
		lacks := func(v rpr.Variable) bool { return !slices.ContainsFunc(plan.Conjuncts(p.definitions[v]), same) }
		if slices.ContainsFunc(enders, lacks) {
			continue
		}
		p.span = p.spanOf(conjunct, p.isStartRow)
		if p.span == nil {
			continue
		}
		p.span.keepsFirst = hasOpener
		for v, definition := range p.definitions {
			if !isOpener(rpr.Variable(v)) {
				p.definitions[v] = plan.Conjunction(slices.DeleteFunc(plan.Conjuncts(definition), same))
			}
		}
		return
	}
}

// spanOf returns the span that a conjunct describes, counted from a row at a wanted position, or nil.
func (p *Program) spanOf(conjunct plan.Expr, isOrigin func(operand.Position) bool) *span {
	comparison, ok := conjunct.(*plan.Compare)
	if !ok || comparison.Op < compare.Less || comparison.Op > compare.GreaterOrEqual {
		return nil
	}
	lesser, greater := comparison.Left, comparison.Right
	if comparison.Op >= compare.Greater {
		lesser, greater = greater, lesser
	}
	// Descending keys mirror both forms: ts >= FIRST(ts) - 600, and FIRST(ts) - ts <= 600.
	desc, onwards, key, deadline := p.node.OrderBy[0].Desc, "+", lesser, greater
	if desc {
		onwards, key, deadline = "-", greater, lesser
	}
	s := &span{source: conjunct, inclusive: comparison.Op == compare.LessOrEqual || comparison.Op == compare.GreaterOrEqual}
	if p.readsKey(key, isCurrentRow) && p.isDeadline(deadline, onwards, isOrigin) {
		s.Key, s.Deadline = withoutNavigation(key), withoutNavigation(deadline)
		return s
	}
	difference, ok := lesser.(*plan.Call)
	if !ok || difference.Func.Name != "-" || len(difference.Args) != 2 || !isLength(greater) {
		return nil
	}
	current, first := difference.Args[0], difference.Args[1]
	if desc {
		current, first = first, current
	}
	if !p.readsKey(current, isCurrentRow) || !p.readsKey(first, isOrigin) {
		return nil
	}
	s.Key = withoutNavigation(current)
	s.Deadline = exactDeadline(s.Key, onwards, greater.(*plan.Const).Value)
	if s.Deadline == nil {
		return nil
	}
	return s
}

func withoutNavigation(e plan.Expr) plan.Expr {
	if navigate, ok := e.(*plan.Navigate); ok {
		return navigate.Arg
	}
	return plan.MapOperands(e, withoutNavigation)
}

func isCurrentRow(at operand.Position) bool { return at == operand.CurrentRow }

func (p *Program) isStartRow(at operand.Position) bool {
	opener, hasOpener := p.node.Pattern.Opener()
	ofOpener := hasOpener && at.Variable == plan.VariableID(opener)
	return at.Logical == 0 && at.Physical == 0 && (ofOpener || at.First && at.Variable == plan.Universal)
}

// readsKey reports whether e is the first ordering key, perhaps widened, at a wanted position.
func (p *Program) readsKey(e plan.Expr, wanted func(operand.Position) bool) bool {
	switch e := e.(type) {
	case *plan.Call:
		return e.Func.Name == "cast" && widens(e.Args[0].Type(), e.Type()) && p.readsKey(e.Args[0], wanted)
	case *plan.Navigate:
		column, ok := e.Arg.(*plan.ColumnRef)
		return ok && column.Column.ID == p.node.OrderBy[0].Column.ID && wanted(operand.PositionOf(e))
	}
	return false
}

// widens reports whether a cast keeps the order of values.
func widens(from, to types.Type) bool {
	return from.IsInteger() && to.IsNumber() && to.Kind >= from.Kind && to.Precision == 0 ||
		from.Is(types.DateKind) && to.Is(types.TimestampKind)
}

// isDeadline reports whether e is the key of a row at a wanted position, moved onwards by a constant.
func (p *Program) isDeadline(e plan.Expr, onwards string, isOrigin func(operand.Position) bool) bool {
	sum, ok := e.(*plan.Call)
	return ok && sum.Func.Name == onwards && len(sum.Args) == 2 && p.readsKey(sum.Args[0], isOrigin) && isLength(sum.Args[1])
}

// isLength reports whether e is a constant of which no part is negative.
func isLength(e plan.Expr) bool {
	constant, ok := e.(*plan.Const)
	if !ok || constant.Value.Null {
		return false
	}
	value := constant.Value
	if value.Type.Is(types.IntervalKind) {
		months, days := vector.UnpackMonthsDays(value.High)
		return months >= 0 && days >= 0 && value.Lane >= 0
	}
	return value.Type.IsNumber() && value.Lane >= 0 && value.High >= 0
}

// exactDeadline returns the key moved by a length, for types where that compares exactly as their difference does, or nil.
func exactDeadline(key plan.Expr, onwards string, length vector.Value) plan.Expr {
	switch t := key.Type(); {
	case t.Is(types.TimestampKind) || t.Is(types.TimestampTZKind):
		// A difference counts days of 24 hours and months of 30 days, whatever the calendar says.
		micros, ok := vector.IntervalMicros(length.High, length.Lane)
		if !ok {
			return nil
		}
		length.High, length.Lane = 0, micros
	case !t.IsInteger() && !t.Is(types.NumericKind) && !t.Is(types.DateKind):
		return nil
	}
	args := []plan.Expr{key, &plan.Const{Value: length}}
	add, err := function.Resolve(onwards, []function.Arg{{Type: key.Type()}, {Type: length.Type}})
	if err != nil || !sameLane(add.Result, key.Type()) || !sameLane(add.Args[0], key.Type()) || !sameLane(add.Args[1], length.Type) {
		return nil
	}
	return &plan.Call{Func: add, Args: args}
}

func sameLane(a, b types.Type) bool { return a.Kind == b.Kind || a.IsInteger() && b.IsInteger() }
