package formula

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// Sources lists what a pattern's formulas read.
type Sources struct {
	Exprs    []plan.Expr // of one row and its neighbours
	OfLabels []plan.Expr // conditions on one label
}

// Of returns the form of a condition of a variable, and adds the sources that it reads.
func (s *Sources) Of(query *operand.Query, v rpr.Variable, condition plan.Expr) Test {
	n := normalizer{query: query, variable: v, sources: s, budget: maxParts}
	t := n.logic(condition)
	return Test{Passes: t.yes, Doubt: t.doubt}
}

// normalizer makes the formulas of one variable.
type normalizer struct {
	query    *operand.Query
	variable rpr.Variable
	sources  *Sources
	budget   int // how many more parts of the condition it may look at
}

// maxParts bounds the work on a condition and the size of its formulas, both of which can double with each CASE or abs.
const maxParts = 4000

// truth is the form of a boolean. Where it is neither yes nor no, it is NULL.
type truth struct{ yes, no, doubt *Formula }

func (t truth) negated() truth { return truth{t.no, t.yes, t.doubt} }

func (n *normalizer) logic(e plan.Expr) truth {
	n.budget--
	if n.budget >= 0 {
		t, ok := n.tryLogic(e)
		if ok && t.yes.size+t.no.size+t.doubt.size <= maxParts {
			return t
		}
	}
	if plan.CanFail(e) {
		return truth{unknown, unknown, unknown}
	}
	return truth{unknown, unknown, never}
}

func (n *normalizer) tryLogic(e plan.Expr) (truth, bool) {
	if c, ok := e.(*plan.Const); ok {
		return truth{Constant(!c.Value.Null && c.Value.Lane != 0), Constant(!c.Value.Null && c.Value.Lane == 0), never}, true
	}
	if a, ok := n.atom(e); ok {
		return a.truth(), true
	}
	if n.readsOneLabel(e) {
		source := len(n.sources.OfLabels)
		n.sources.OfLabels = append(n.sources.OfLabels, e)
		return truth{&Formula{Op: Labels, Source: source, Truth: true}, &Formula{Op: Labels, Source: source}, never}, true
	}
	switch e := e.(type) {
	case *plan.And:
		return n.conjunction(e.Operands, false), true
	case *plan.Or:
		return n.conjunction(e.Operands, true).negated(), true
	case *plan.Not:
		return n.logic(e.Operand).negated(), true
	case *plan.IsNull:
		return n.isNull(e.Operand)
	case *plan.Compare:
		return n.comparison(e)
	case *plan.InList:
		either := &plan.Or{}
		for _, item := range e.List {
			either.Operands = append(either.Operands, &plan.Compare{Op: compare.Equal, Left: e.Operand, Right: item})
		}
		t := n.logic(either)
		// Unlike OR, a list does not promise to stop at the first equal item.
		for _, item := range either.Operands {
			t.doubt = anyOf(t.doubt, n.logic(item).doubt)
		}
		return t, true
	}
	return n.branching(e, func(e plan.Expr) plan.Expr { return e })
}

func (n *normalizer) readsOneLabel(e plan.Expr) bool {
	reads := n.query.Reads(e)
	other := func(o operand.Operand) bool {
		return o.Kind != operand.Classifier && o.Kind != operand.Presence || o.At != reads[0].At
	}
	isLabel := func(o operand.Operand) bool { return o.Kind == operand.Classifier }
	return slices.ContainsFunc(reads, isLabel) && !slices.ContainsFunc(reads, other) && !plan.CanFail(e) && !plan.IsVolatile(e)
}

// conjunction is AND, of the negated operands if so asked. An operand raises no error after one that is false.
func (n *normalizer) conjunction(operands []plan.Expr, negate bool) truth {
	all := truth{always, never, never}
	for _, e := range slices.Backward(operands) {
		t := n.logic(e)
		if negate {
			t = t.negated()
		}
		all = truth{allOf(t.yes, all.yes), anyOf(t.no, all.no), anyOf(t.doubt, allOf(all.doubt, not(t.no)))}
	}
	return all
}

// branching returns the form of test(e), if e is a CASE or like one, by moving the test into its branches.
func (n *normalizer) branching(e plan.Expr, test func(plan.Expr) plan.Expr) (truth, bool) {
	if let, ok := e.(*plan.Let); ok {
		body, doubt, ok := n.inlined(let)
		if !ok {
			return truth{}, false
		}
		t := n.logic(test(body))
		t.doubt = anyOf(doubt, t.doubt)
		return t, true
	}
	whens, otherwise := branchesOf(e)
	if otherwise == nil {
		return truth{}, false
	}
	result := n.logic(test(otherwise))
	for _, when := range slices.Backward(whens) {
		condition, then := n.logic(when.Condition), n.logic(test(when.Result))
		result = truth{
			yes: choose(condition.yes, then.yes, result.yes), no: choose(condition.yes, then.no, result.no),
			doubt: anyOf(condition.doubt, choose(condition.yes, then.doubt, result.doubt)),
		}
	}
	return result, true
}

// inlined returns the body of a Let with its value in place, and the doubt of that value, which is computed in any case.
func (n *normalizer) inlined(let *plan.Let) (body plan.Expr, doubt *Formula, ok bool) {
	n.budget -= maxParts / 16 // nested ones would double the expression again and again
	if n.budget < 0 || plan.IsVolatile(let.Value) || plan.HasSubquery(let.Body) {
		return nil, nil, false
	}
	body = plan.Substitute(let.Body, map[plan.ColumnID]plan.Expr{let.Column.ID: let.Value})
	return body, n.logic(&plan.IsNull{Operand: let.Value}).doubt, true
}

// branchesOf returns the branches of a CASE or a COALESCE, or else nil twice.
func branchesOf(e plan.Expr) (whens []plan.When, otherwise plan.Expr) {
	switch e := e.(type) {
	case *plan.Case:
		return e.Whens, e.Else
	case *plan.Coalesce:
		last := len(e.Operands) - 1
		for _, candidate := range e.Operands[:last] {
			whens = append(whens, plan.When{Condition: isNotNull(candidate), Result: candidate})
		}
		return whens, e.Operands[last]
	}
	return nil, nil
}

func isNotNull(e plan.Expr) plan.Expr { return &plan.Not{Operand: &plan.IsNull{Operand: e}} }

func (n *normalizer) isNull(e plan.Expr) (truth, bool) {
	if c, ok := e.(*plan.Const); ok {
		return truth{Constant(c.Value.Null), Constant(!c.Value.Null), never}, true
	}
	if a, ok := n.atom(e); ok && a.isVerbatim() {
		return truth{not(a.term.present()), a.term.present(), a.term.has(Faults)}, true
	}
	if e.Type().Is(types.BoolKind) {
		t := n.logic(e)
		return truth{not(anyOf(t.yes, t.no)), anyOf(t.yes, t.no), t.doubt}, true
	}
	if v := n.arithmetic(e); v != nil {
		return truth{not(v.present()), v.present(), v.doubt}, true
	}
	return n.branching(e, func(e plan.Expr) plan.Expr { return &plan.IsNull{Operand: e} })
}

func (n *normalizer) comparison(e *plan.Compare) (truth, bool) {
	if e.Op == compare.Distinct || e.Op == compare.NotDistinct {
		return n.distinctness(e), true
	}
	if t, ok := n.comparisonOfAtoms(e); ok {
		return t, true
	}
	if t, ok := n.branching(e.Left, func(left plan.Expr) plan.Expr { return &plan.Compare{Op: e.Op, Left: left, Right: e.Right} }); ok {
		return t, true
	}
	if t, ok := n.branching(e.Right, func(right plan.Expr) plan.Expr { return &plan.Compare{Op: e.Op, Left: e.Left, Right: right} }); ok {
		return t, true
	}
	left, right := n.arithmetic(e.Left), n.arithmetic(e.Right)
	difference := left.plus(right.negated())
	if difference == nil {
		return truth{}, false
	}
	return difference.compared(e.Op, n.isVerbatim(e.Left) && n.isVerbatim(e.Right) && e.Left.Type().IsFloat()), true
}

// isVerbatim reports whether e is a constant or a value as it stands in some row.
func (n *normalizer) isVerbatim(e plan.Expr) bool {
	if _, isConst := e.(*plan.Const); isConst {
		return true
	}
	a, ok := n.atom(e)
	return ok && a.isVerbatim()
}

// comparisonOfAtoms compares two values as they stand in their rows. That serves every type, and leaves no doubt about NaN.
func (n *normalizer) comparisonOfAtoms(e *plan.Compare) (truth, bool) {
	_, leftIsConst := e.Left.(*plan.Const)
	_, rightIsConst := e.Right.(*plan.Const)
	if (leftIsConst || rightIsConst) && isArithmetic(e.Left.Type()) {
		return truth{}, false
	}
	isEquality := e.Op == compare.Equal || e.Op == compare.NotEqual
	if !isEquality && (isOffset(e.Left) || isOffset(e.Right)) {
		return truth{}, false
	}
	left, leftOK := n.atom(e.Left)
	right, rightOK := n.atom(e.Right)
	if !leftOK || !rightOK || !left.isVerbatim() || !right.isVerbatim() {
		return truth{}, false
	}
	view := Order
	if isEquality && left.term.Kind == Value && right.term.Kind == Value {
		view = Identity
	}
	difference := left.seenAs(view).plus(right.seenAs(view).negated())
	return difference.compared(e.Op, true), true
}

func (n *normalizer) distinctness(e *plan.Compare) truth {
	differ := n.logic(&plan.Compare{Op: compare.NotEqual, Left: e.Left, Right: e.Right})
	left, right := n.logic(&plan.IsNull{Operand: e.Left}), n.logic(&plan.IsNull{Operand: e.Right})
	same := anyOf(differ.no, allOf(left.yes, right.yes))
	t := truth{not(same), same, anyOf(differ.doubt, left.doubt, right.doubt)}
	if e.Op == compare.NotDistinct {
		return t.negated()
	}
	return t
}
