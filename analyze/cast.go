package analyze

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/datetime"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// tryCast analyzes TRY_CAST. A literal or a parameter is text here, since reading it as the type could fail.
func (b *binder) tryCast(e *ast.Cast) plan.Expr {
	to, err := Type(e.Type)
	if err != nil {
		return b.fail(e, err)
	}
	value := b.typed(b.expr(e.Operand), e.Operand)
	scalar, err := function.TryCast(value.Type(), b.typeMeant(to))
	if err != nil {
		return b.fail(e, err)
	}
	call := &plan.Call{Func: scalar, Args: []plan.Expr{value}, Pos: b.pos(e)}
	b.detection.declare(call)
	return call
}

// qualifiedInterval analyzes a cast to a type such as INTERVAL DAY TO MINUTE, which drops what is smaller than its last field.
// In a literal the fields also tell what a bare number counts.
func (b *binder) qualifiedInterval(e *ast.Cast) plan.Expr {
	to, err := function.LookupType(e.Type.Name, e.Type.Modifiers)
	if err != nil {
		return b.fail(e.Type, err)
	}
	if literal, ok := e.Operand.(*ast.Literal); ok && literal.Kind == ast.StringLiteral {
		value, err := textio.ParseInterval(literal.Text, e.Type.FirstField, e.Type.LastField)
		if err != nil {
			return b.fail(literal, err)
		}
		value.Type, value.Lane = to, datetime.Round(value.Lane, to)
		return &plan.Const{Value: value}
	}
	converted := b.convert(b.expr(e.Operand), to, function.Explicit, e)
	if e.Type.LastField == "second" {
		return converted
	}
	return b.apply("date_trunc", e, operand{textConstant(e.Type.LastField), e}, operand{converted, e})
}
