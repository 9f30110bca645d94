package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// intervalParameters are those of make_interval, the one scalar function that takes arguments by name.
var intervalParameters = []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}

// positional returns the arguments of a call, with make_interval's named ones in their places and zero for the rest.
func (a *analyzer) positional(e *ast.Call) []ast.Expr {
	first := slices.IndexFunc(e.Args, func(arg ast.Expr) bool {
		_, named := arg.(*ast.NamedArg)
		return named
	})
	if first < 0 || e.Func.Name.Name != "make_interval" {
		return e.Args
	}
	zero := ast.Expr(&ast.Literal{Loc: e.Loc, Kind: ast.IntegerLiteral, Text: "0"})
	args := slices.Repeat([]ast.Expr{zero}, len(intervalParameters))
	copy(args, e.Args[:first])
	for _, arg := range e.Args[first:] {
		named, ok := arg.(*ast.NamedArg)
		if !ok {
			a.failf(arg, sqlerr.SyntaxError, "positional argument cannot follow named argument")
			continue
		}
		switch name, place := named.Name.Name, slices.Index(intervalParameters, named.Name.Name); {
		case place < 0:
			a.fail(arg, sqlerr.New(sqlerr.UndefinedFunction, `make_interval has no parameter "%s"`, name).Suggest(name, intervalParameters))
		case args[place] != zero:
			a.failf(arg, sqlerr.UndefinedFunction, `parameter "%s" of make_interval is given twice`, name)
		default:
			args[place] = named.Value
		}
	}
	return args
}

func isVariadic(e ast.Expr) bool {
	_, ok := e.(*ast.Variadic)
	return ok
}

// variadicCall analyzes a call whose last argument is VARIADIC.
func (b *binder) variadicCall(name string, e *ast.Call) plan.Expr {
	last := len(e.Args) - 1
	args := append(b.operands(e.Args[:last]...), b.operands(e.Args[last].(*ast.Variadic).Array)...)
	if function.TakesRows(name) {
		b.refuseRecordAsJSON(args[last].Expr, e)
	}
	scalar, err := function.ResolveVariadic(name, typesOf(exprsOf(args)))
	if err != nil {
		return b.fail(e, err)
	}
	return &plan.Call{Func: scalar, Args: b.arguments(args, scalar.Args), Pos: b.pos(e)}
}
