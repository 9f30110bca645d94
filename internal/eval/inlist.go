package eval

import "github.com/minidb/minidb/internal/plan"

func (c *compiler) inList(e *plan.InList) testNode {
	operand := plan.Column{ID: -1, Type: e.Operand.Type()}
	tests := make([]plan.Expr, len(e.List))
	for i, item := range e.List {
		tests[i] = &plan.Compare{Op: plan.Equal, Left: operand.Ref(), Right: item}
	}
	return c.test(&plan.Let{Column: operand, Value: e.Operand, Body: &plan.Or{Operands: tests}})
}
