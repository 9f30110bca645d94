package pattern

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
)

// condition is a variable's DEFINE, split by what its conjuncts read.
type condition struct {
	// rowLocal joins the conjuncts that read only the row and its fixed neighbours. It is lowered by Program.rowLocal.
	rowLocal plan.Expr
	// historic joins the others, which are tested when the search gets to a row.
	historic plan.Expr
	reads    uint64 // the places in Program.keyed of what they read

	// whole is all of the condition, in its own order, for the rows that need the last word.
	whole    plan.Expr
	operands lowering
}

func (p *Program) compileCondition(v rpr.Variable) condition {
	c := condition{operands: lowering{input: p.input}}
	source := p.definitions[v]
	if source == nil {
		return c
	}
	var rowLocal, historic []plan.Expr
	for _, conjunct := range plan.Conjuncts(source) {
		if p.readsHistory(conjunct) || p.options.Disabled.Has(bitmapShortcut) {
			historic = append(historic, conjunct)
		} else {
			rowLocal = append(rowLocal, p.rowLocal.lower(conjunct))
		}
	}
	c.rowLocal, c.historic, c.whole = plan.Conjunction(rowLocal), plan.Conjunction(historic), c.operands.lower(source)
	for _, o := range c.operands.operands {
		if p.isRowLocal(o) {
			continue
		}
		if !slices.Contains(p.keyed, o) {
			p.keyed = append(p.keyed, o)
		}
		c.reads |= keyBit(slices.Index(p.keyed, o))
	}
	return c
}

// keyBit returns the bit of a place in Program.keyed. All late places share the last, which only makes keys longer.
func keyBit(place int) uint64 { return 1 << min(place, 63) }

func (p *Program) readsHistory(e plan.Expr) bool {
	l := lowering{input: p.input}
	l.lower(e)
	return slices.ContainsFunc(l.operands, func(o operand) bool { return !p.isRowLocal(o) })
}

func (p *Program) isRowLocal(o operand) bool {
	if o.kind != columnOperand && o.kind != presenceOperand {
		return false
	}
	return o.at == currentRow || o.at.anchor() == currentRow && !p.node.FrameNavigation
}

// simplify uses the fact that the row under test is labelled v.
func (p *Program) simplify(e plan.Expr, v rpr.Variable) plan.Expr {
	switch e := e.(type) {
	case *plan.Navigate:
		if e.First || e.Logical != 0 || !p.set(e.Variable)[v] {
			return e
		}
		if e.Physical == 0 {
			return p.onCurrentRow(e.Arg, v)
		}
		return &plan.Navigate{Variable: plan.Universal, Physical: e.Physical, Arg: e.Arg}
	case *plan.MatchAggregate:
		return quotientOfAverage(e)
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return p.simplify(operand, v) })
}

// onCurrentRow moves a navigation down to the columns, since the row under test is never missing.
func (p *Program) onCurrentRow(e plan.Expr, v rpr.Variable) plan.Expr {
	switch e := e.(type) {
	case *plan.Classifier:
		return &plan.Const{Value: vector.TextValue(p.node.Variables[v].Name)}
	case *plan.ColumnRef:
		if columnIndex(p.input, e.Column) >= 0 {
			return &plan.Navigate{Variable: plan.Universal, Arg: e}
		}
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return p.onCurrentRow(operand, v) })
}

// quotientOfAverage writes an average as a sum divided by a count, which registers can keep. It leaves other aggregates alone.
func quotientOfAverage(e *plan.MatchAggregate) plan.Expr {
	call := e.Call
	if call.Func.Name != "avg" || call.Distinct || plan.IsVolatile(e) ||
		!call.Args[0].Type().IsNumber() || call.Args[0].Type().Is(types.Float4Kind) {
		return e
	}
	result := e.Type().Base()
	quotient := &plan.Call{Pos: call.Pos}
	var args []function.Arg
	for _, name := range []string{"sum", "count"} {
		part := *call
		var err error
		if part.Func, err = aggregate.Resolve(name, []types.Type{call.Args[0].Type()}); err != nil {
			return e
		}
		var operand plan.Expr = &plan.MatchAggregate{Variable: e.Variable, Call: &part}
		if operand.Type().Base() != result {
			cast, err := function.Cast(operand.Type(), result, function.Implicit)
			if err != nil {
				return e
			}
			operand = &plan.Call{Func: cast, Args: []plan.Expr{operand}}
		}
		quotient.Args, args = append(quotient.Args, operand), append(args, function.Arg{Type: operand.Type()})
	}
	var err error
	if quotient.Func, err = function.Resolve("/", args); err != nil {
		return e
	}
	quotient.Func.Result = e.Type()
	return quotient
}
