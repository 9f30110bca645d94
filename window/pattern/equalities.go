package pattern

import (
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/operand"
)

// followEqualities makes a comparison read the start row where an equality says that this has the same value.
//
// Given carted AS sku = seen.sku, the condition bought AS sku = carted.sku becomes sku = seen.sku. Then bought no longer
// depends on which row carted took, so an attempt that finds no purchase need not try the other carts.
func (p *Program) followEqualities() {
	for v, definition := range p.definitions {
		if definition != nil {
			p.definitions[v] = p.withStartValues(definition, rpr.Variable(v))
		}
	}
}

// withStartValues changes only the operands of comparisons, since equal values such as 1.0 and 1.00 can differ elsewhere.
func (p *Program) withStartValues(e plan.Expr, tested rpr.Variable) plan.Expr {
	switch e := e.(type) {
	case *plan.And, *plan.Or, *plan.Not:
		return plan.MapOperands(e, func(part plan.Expr) plan.Expr { return p.withStartValues(part, tested) })
	case *plan.Compare:
		return plan.MapOperands(e, func(side plan.Expr) plan.Expr { return p.startValueOf(side, tested) })
	}
	return e
}

// startValueOf returns a value of the start row that an expression is known to equal, or else the expression.
func (p *Program) startValueOf(e plan.Expr, tested rpr.Variable) plan.Expr {
	read, ok := e.(*plan.Navigate)
	if !ok || read.Logical != 0 || read.Physical != 0 || read.Variable == plan.Universal || int(read.Variable) >= len(p.definitions) {
		return e
	}
	if !p.node.Pattern.Precedes(p.query.Set(read.Variable), tested) {
		return e // it may be NULL, for want of a row
	}
	for _, conjunct := range plan.Conjuncts(p.definitions[read.Variable]) {
		equality, ok := conjunct.(*plan.Compare)
		if !ok || equality.Op != compare.Equal {
			continue
		}
		if p.equatesWithStart(read.Arg, equality.Left, equality.Right) {
			return equality.Right
		}
		if p.equatesWithStart(read.Arg, equality.Right, equality.Left) {
			return equality.Left
		}
	}
	return e
}

// equatesWithStart reports whether own is a column of the row under test, and other a value of the start row, of the same type.
func (p *Program) equatesWithStart(column, own, other plan.Expr) bool {
	ownRead, readsOwn := own.(*plan.Navigate)
	otherRead, readsOther := other.(*plan.Navigate)
	return readsOwn && readsOther && own.Type() == other.Type() && !plan.IsVolatile(other) &&
		plan.SameExpr(ownRead.Arg, column) && isCurrentRow(operand.PositionOf(ownRead)) && p.isStartRow(operand.PositionOf(otherRead))
}
