package analyze

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// inputIsValid analyzes pg_input_is_valid(text, 'type'), whose second argument takes the parser to read.
func (b *binder) inputIsValid(e *ast.Call) plan.Expr {
	args := b.operands(e.Args...)
	if !function.CanCast(args[0].Type(), types.Text, function.Implicit) {
		return b.fail(e, noSuchOverload(e.Func.Name.Name, args))
	}
	written, ok := e.Args[1].(*ast.Literal)
	if !ok || written.Kind != ast.StringLiteral {
		return b.fail(e.Args[1], sqlerr.Unsupported("a type's name that is not a literal"))
	}
	var t types.Type
	name, err := parser.ParseType(written.Text)
	if err == nil {
		t, err = Type(name)
	}
	if err != nil {
		return b.fail(written, sqlerr.From(err).At(written.Pos()))
	}
	scalar := function.InputIsValid(t)
	return &plan.Call{Func: scalar, Args: b.arguments(args, scalar.Args), Pos: b.pos(e)}
}
