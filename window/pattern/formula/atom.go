package formula

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/window/pattern/operand"
)

// atom is an expression that is one term: any function of one row, an aggregate of such, or MATCH_NUMBER().
type atom struct {
	term Term
	// minimum is set if the expression is minus the term.
	minimum bool
}

func (n *normalizer) atom(e plan.Expr) (atom, bool) {
	if plan.IsVolatile(e) {
		return atom{}, false
	}
	switch e := e.(type) {
	case *plan.MatchNumber:
		return atom{term: Term{Kind: MatchNumber, Column: Column{Source: EveryRow}, HasRow: true}}, true
	case *plan.MatchAggregate:
		return n.aggregate(n.query.Reads(e)[0].Aggregation)
	}
	at, ok := n.anchorOf(e)
	if !ok {
		return atom{}, false
	}
	return atom{term: Term{Kind: Value, Column: n.column(n.reanchored(e)), At: at, HasRow: at.Logical == 0 && n.hasRow(at.Variable)}}, true
}

// anchorOf returns the one row of the match that e reads, with its neighbours.
func (n *normalizer) anchorOf(e plan.Expr) (operand.Position, bool) {
	at := operand.CurrentRow
	for i, o := range n.query.Reads(e) {
		if i == 0 {
			at = o.At.Anchor()
		}
		if !o.ReadsRow() || o.At.Anchor() != at || o.At.Physical != 0 && n.query.Node.FrameNavigation {
			return at, false
		}
	}
	return at, at == operand.CurrentRow || isNullWithoutRow(e) || at.Logical == 0 && n.hasRow(at.Variable)
}

// hasRow reports whether a variable has taken a row whenever the condition is tested.
func (n *normalizer) hasRow(id plan.VariableID) bool {
	set := n.query.Set(id)
	return set[n.variable] || n.query.Node.Pattern.Precedes(set, n.variable)
}

// isNullWithoutRow reports whether e is sure to be NULL where its navigations find no row.
func isNullWithoutRow(e plan.Expr) bool {
	strict := false
	switch e := e.(type) {
	case *plan.Navigate:
		return true
	case *plan.Call:
		strict = e.Func.Strict
	case *plan.Compare:
		strict = e.Op != compare.Distinct && e.Op != compare.NotDistinct
	case *plan.Not:
		strict = true
	case *plan.InList:
		return isNullWithoutRow(e.Operand)
	}
	return strict && slices.ContainsFunc(plan.Operands(e), isNullWithoutRow)
}

// reanchored makes an expression of one row of the match into the same expression of the current row.
func (n *normalizer) reanchored(e plan.Expr) plan.Expr {
	if navigate, ok := e.(*plan.Navigate); ok {
		if navigate.Physical == 0 {
			return OnCurrentRow(n.query, navigate.Arg)
		}
		return &plan.Navigate{Variable: plan.Universal, Physical: navigate.Physical, Arg: navigate.Arg}
	}
	return plan.MapOperands(e, n.reanchored)
}

// OnCurrentRow makes the argument of a navigation or an aggregate read the row under test.
// The navigation goes down to the columns, since that row is never missing.
func OnCurrentRow(q *operand.Query, e plan.Expr) plan.Expr {
	if ref, ok := e.(*plan.ColumnRef); ok && operand.ColumnIndex(q.Input, ref.Column) >= 0 {
		return &plan.Navigate{Variable: plan.Universal, Arg: e}
	}
	return plan.MapOperands(e, func(part plan.Expr) plan.Expr { return OnCurrentRow(q, part) })
}

func (n *normalizer) column(e plan.Expr) Column {
	// Dropping a numeric's precision changes no value, and the column can then be shared.
	if c, ok := e.(*plan.Call); ok && c.Func.Name == "cast" && c.Args[0].Type().Is(types.NumericKind) && c.Type().Is(types.NumericKind) &&
		c.Type().Precision == 0 {
		e = c.Args[0]
	}
	source := slices.IndexFunc(n.sources.Exprs, func(known plan.Expr) bool { return plan.SameExpr(known, e) })
	if source < 0 {
		source = len(n.sources.Exprs)
		n.sources.Exprs = append(n.sources.Exprs, e)
	}
	return Column{Source: source}
}

var aggregateKinds = map[string]Kind{
	"count": Count, "sum": Sum, "avg": Average,
	"max": Maximum, "bool_or": Maximum, "min": Maximum, "bool_and": Maximum, "every": Maximum,
}

func (n *normalizer) aggregate(a *operand.Aggregation) (atom, bool) {
	name, arg := a.Call.Func.Name, a.Argument()
	kind, known := aggregateKinds[name]
	if !known || arg == nil {
		return atom{}, false
	}
	result := atom{term: Term{Kind: kind, At: operand.Position{Variable: a.Variable}, HasRow: n.hasRow(a.Variable)}}
	t := &result.term
	t.Column = Column{Source: EveryRow}
	if !a.CountsRows() {
		t.Column = n.column(OnCurrentRow(n.query, arg))
	}
	switch {
	case kind == Maximum:
		result.minimum = name != "max" && name != "bool_or"
		t.Column.Negated = result.minimum
	case kind == Count && a.Call.Distinct:
		t.Kind, t.Column.View = Distinct, Identity
	case kind == Count:
		t.Column.View = Presence
	default:
		// A sum of reals rounds at each row, and an average of intervals in ways of its own.
		adds := arg.Type().IsNumber() && !a.Type().Is(types.Float4Kind) || kind == Sum && arg.Type().Is(types.IntervalKind)
		return result, adds && !a.Call.Distinct
	}
	return result, true
}

// isVerbatim reports whether the atom is a value as it stands in some row.
func (a atom) isVerbatim() bool { return a.term.Kind == Value || a.term.Kind == Maximum }

// seenAs returns a verbatim atom in a view that is for comparing only.
func (a atom) seenAs(view View) *value {
	a.term.Column.View = view
	return a.value()
}

func (a atom) value() *value {
	p := single(a.term)
	if a.minimum {
		p = p.negated()
	}
	doubt := a.term.has(Faults)
	if a.term.Column.View == Numbers {
		doubt = a.term.has(Oddities)
	}
	return &value{fraction: fraction{numerator: p, degree: 1}, leaves: 1, doubt: doubt}
}

// truth returns the form of a boolean atom.
func (a atom) truth() truth {
	if a.term.IsCurrentRow() {
		source := a.term.Column.Source
		return truth{&Formula{Op: Rows, Source: source, Truth: true}, &Formula{Op: Rows, Source: source}, a.term.has(Faults)}
	}
	return a.value().compared(compare.Greater, false)
}

// has returns the formula that some row which a term reads is marked in a view.
func (t Term) has(view View) *Formula {
	if t.Column.Source == EveryRow {
		return Constant(view == Presence)
	}
	if t.Kind != Value {
		t.Kind = Count
	}
	t.Column = Column{Source: t.Column.Source, View: view}
	return fraction{}.inequality(single(t), true, true)
}

// present returns the formula that a term is not NULL.
func (t Term) present() *Formula {
	if t.Kind == Count || t.Kind == Distinct {
		return always
	}
	return t.has(Presence)
}
