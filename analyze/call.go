package analyze

import (
	"maps"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// call analyzes a call of any kind of function.
func (b *binder) call(e *ast.Call) plan.Expr {
	if isExpandArray(e) {
		return b.expandArray(e)
	}
	name := e.Func.Name.Name
	if schema := e.Func.Schema; !schema.IsZero() && schema.Name != "pg_catalog" && schema.Name != "public" {
		return b.failf(e, sqlerr.InvalidSchemaName, `schema "%s" does not exist`, schema.Name)
	}
	if routines := b.routinesFor(e); len(routines) > 0 {
		return b.routineCall(e, routines)
	}
	_, isWindow := windowFuncs[name]
	isAggregate := aggregate.Exists(name)
	switch {
	case b.pattern != nil && patternFuncs[name] && e.Func.Schema.IsZero():
		return b.patternCall(e)
	case e.Semantics != ast.SemanticsUnspecified && (b.pattern == nil || !isAggregate):
		return b.fail(e, errMisplacedSemantics)
	case e.Over != nil && (isWindow || isAggregate):
		return b.windowCall(e)
	case isAggregate && b.pattern != nil:
		return b.matchAggregate(e)
	case isAggregate:
		return b.groupAggregate(e)
	case isWindow && e.WithinGroup != nil:
		return b.hypotheticalRank(e)
	case isWindow && b.pattern != nil && navigationFor[name] != "":
		return b.fail(e, sqlerr.New(sqlerr.WrongObjectType, "window function %s cannot be used in %s", name, b.clause).
			WithHint("Use %s.", navigationFor[name]))
	case isWindow:
		return b.failf(e, sqlerr.WrongObjectType, "window function %s requires an OVER clause", name)
	}
	result := b.plainCall(e)
	b.refuseDecorations(e)
	return result
}

// refuseDecorations reports the parts of a call that only an aggregate or a window function takes.
func (a *analyzer) refuseDecorations(e *ast.Call) {
	name := e.Func.Name.Name
	for _, part := range []struct {
		present bool
		text    string
	}{
		{e.Star, name + "(*)"}, {e.Distinct, "DISTINCT"}, {e.WithinGroup != nil, "WITHIN GROUP"},
		{e.OrderBy != nil, "ORDER BY"}, {e.Filter != nil, "FILTER"},
	} {
		if part.present {
			a.failf(e, sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", part.text, name)
		}
	}
	if e.Over != nil {
		a.failf(e, sqlerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
	}
	a.refuseNullTreatment(e)
}

func (a *analyzer) refuseNullTreatment(e *ast.Call) {
	if e.Nulls != ast.NullsUnspecified {
		a.fail(e, sqlerr.New(sqlerr.WrongObjectType, "function %s does not allow RESPECT NULLS or IGNORE NULLS", e.Func.Name.Name).
			WithHint("Only lag, lead, first_value, last_value and nth_value do."))
	}
}

func (b *binder) plainCall(e *ast.Call) plan.Expr {
	name := b.functionMeant(e)
	switch {
	case name == "coalesce" && len(e.Args) > 0:
		return b.branches("COALESCE", e, func() plan.Expr {
			operands, common := b.unified("COALESCE", b.operands(e.Args...))
			return &plan.Coalesce{Operands: operands, Result: common}
		})
	case name == "nullif" && len(e.Args) == 2:
		return b.nullIf(e)
	case name == "pg_typeof" && len(e.Args) == 1:
		return textConstant(b.expr(e.Args[0]).Type().Unmodified().String())
	case name == "pg_input_is_valid" && len(e.Args) == 2:
		return b.inputIsValid(e)
	case name == "grouping":
		return b.groupingCall(e)
	case returnsSet(name):
		return b.setCallInExpr(e)
	case len(e.Args) > 0 && isVariadic(e.Args[len(e.Args)-1]) && function.Exists(name):
		return b.variadicCall(name, e)
	case returnsRecords(name):
		return b.fail(e, sqlerr.Unsupported("a row of "+name+" as a value").WithHint("Call the function in FROM."))
	case name == "gen_random_uuid" && b.format1:
		return b.convert(b.apply(name, e), types.Text, function.Explicit, e)
	}
	failedBefore := b.err != nil
	args := b.callOperands(e, b.positional(e))
	if !failedBefore {
		b.preferAdvice(e)
	}
	if b.Catalog != nil {
		scalar, err := b.Catalog.Function(name, typesOf(exprsOf(args)))
		if err != nil {
			return b.fail(e, err)
		}
		if scalar != nil {
			return &plan.Call{Func: scalar, Args: b.arguments(args, scalar.Args), Pos: b.pos(e)}
		}
	}
	if function.Exists(name) {
		result := operand{b.apply(name, e, args...), e}
		if (name == "array_lower" || name == "array_upper") && len(args) > 0 {
			result = b.shifted(result, args[0], -1)
		}
		return result.Expr
	}
	if to, err := function.LookupType(name, nil); err == nil && len(args) == 1 {
		return b.convert(args[0].Expr, to, function.Explicit, e)
	}
	return b.fail(e, b.noSuchFunction(name, args))
}

func (b *binder) noSuchFunction(name string, args []operand) *sqlerr.Error {
	if function.IsLacking(name) {
		return sqlerr.Unsupported("function " + name)
	}
	err := noSuchOverload(name, args)
	if patternFuncs[name] {
		return err.WithHint("%s can be used only in MEASURES and DEFINE.", strings.ToUpper(name))
	}
	if advice, isForeign := foreignFunctions[name]; isForeign {
		return err.WithHint("Write %s.", advice)
	}
	known := slices.DeleteFunc(FunctionNames(), func(name string) bool { return patternFuncs[name] })
	if b.pattern != nil {
		known = append(slices.Sorted(maps.Keys(patternFuncs)), known...)
	}
	if b.RoutineNames != nil {
		known = append(b.RoutineNames(), known...)
	}
	return err.Suggest(name, known)
}

func noSuchOverload(name string, args []operand) *sqlerr.Error {
	list := mapSlice(args, func(arg operand) string { return arg.Type().Base().String() })
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s(%s) does not exist", name, strings.Join(list, ", ")).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// preferAdvice replaces the error for a column that is really the bare unit of another engine's function, as in datediff(day, a, b).
func (b *binder) preferAdvice(e *ast.Call) {
	name := e.Func.Name.Name
	advice, isForeign := foreignFunctions[name]
	takesUnit := strings.HasSuffix(name, "diff") || strings.HasSuffix(name, "add")
	if isForeign && takesUnit && b.err != nil && sqlerr.From(b.err).Code == sqlerr.UndefinedColumn {
		b.err = nil
		b.fail(e, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", name).WithHint("Write %s.", advice))
	}
}
