package analyze

import (
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// IsBuiltIn reports whether a call of that name has a meaning without a Catalog. A type's name, which casts, gives way.
func IsBuiltIn(name string) bool {
	return function.Exists(name) || slices.Contains(FunctionNames(), name) || name == "rollup" || name == "cube"
}

// Function checks the body of a function. Options.Routines must list the routine, so that recursion is noticed.
func Function(create *ast.CreateFunction, routine *Routine, options Options) error {
	a := newAnalyzer(options)
	for i, param := range create.Params {
		if param.Default != nil {
			a.parameterDefault(routine, create, i)
		} else if i > 0 && create.Params[i-1].Default != nil {
			a.failf(param, sqlerr.InvalidFunctionDefinition, "input parameters after one with a default value must also have defaults")
		}
	}
	a.functionBody(routine, create, a.columnsFor(routine.Params), nil, nil)
	return a.err
}

// routinesFor returns the user's functions that a call may mean.
func (a *analyzer) routinesFor(e *ast.Call) []*Routine {
	if a.Routines == nil || e.Func.Schema.Name == "pg_catalog" {
		return nil
	}
	routines := a.Routines(e.Func.Name.Name)
	if len(routines) > 0 && !a.isOwnText() && isTypeName(e.Func.Name.Name) {
		return a.recorded(routines) // stored SQL that casts with date(x) goes on doing so
	}
	return routines
}

func isTypeName(name string) bool {
	_, err := function.LookupType(name, nil)
	return err == nil
}

// recorded returns those of routines that the stored SQL at hand called when it was defined.
func (a *analyzer) recorded(routines []*Routine) []*Routine {
	return slices.DeleteFunc(slices.Clone(routines), func(r *Routine) bool {
		return r.Scalar == nil && !slices.Contains(a.storedCalls, r.Signature)
	})
}

// routineCall analyzes the call of a function of the user's.
func (b *binder) routineCall(e *ast.Call, routines []*Routine) plan.Expr {
	b.refuseDecorations(e)
	if e.Semantics != ast.SemanticsUnspecified {
		b.fail(e, errMisplacedSemantics)
	}
	args, names := b.routineArguments(e)
	routine, places, err := b.chooseRoutine(e, b.recorded(routines), args, names)
	if err != nil {
		routine, places, err = b.chooseRoutine(e, routines, args, names)
	}
	if err != nil || b.err != nil {
		return b.fail(e, err)
	}
	if b.Called != nil && b.isOwnText() {
		b.Called(routine)
	}
	values := make([]plan.Expr, len(routine.Params))
	for i, arg := range args {
		values[places[i]] = b.asDeclared(arg, routine.Params[places[i]].Type, function.Implicit)
	}
	if routine.Scalar != nil {
		return &plan.Call{Func: routine.Scalar, Args: values, Pos: b.pos(e)}
	}
	return b.writtenAs(e, b.inline(routine, values, e))
}

// isOwnText reports whether the analysis is in the statement's text, or in the body of the function that it defines.
func (a *analyzer) isOwnText() bool {
	return a.storedAt == 0 || len(a.inlining) == 1 && a.inlining[0].isNew && len(a.views) == 0
}

// routineArguments also returns the names of the last arguments, which are written name => value.
func (b *binder) routineArguments(e *ast.Call) (args []operand, names []string) {
	for _, arg := range e.Args {
		named, isNamed := arg.(*ast.NamedArg)
		switch {
		case isNamed && slices.Contains(names, named.Name.Name):
			b.failf(arg, sqlerr.SyntaxError, `argument name "%s" used more than once`, named.Name.Name)
		case isNamed:
			names, arg = append(names, named.Name.Name), named.Value
		case len(names) > 0:
			b.failf(arg, sqlerr.SyntaxError, "positional argument cannot follow named argument")
		}
		args = append(args, operand{b.expr(arg), arg})
	}
	return args, names
}

// chooseRoutine picks an overload as PostgreSQL does, and returns the place among its parameters of each argument.
func (a *analyzer) chooseRoutine(e *ast.Call, routines []*Routine, args []operand, names []string) (*Routine, []int, error) {
	var fitting []*Routine
	var placings [][]int
	var candidates [][]types.Type
	for _, routine := range routines {
		places, fits := a.placeArguments(routine, len(args)-len(names), names, e)
		if fits {
			fitting, placings = append(fitting, routine), append(placings, places)
			candidates = append(candidates, mapSlice(places, func(place int) types.Type { return routine.Params[place].Type.Base() }))
		}
	}
	chosen, err := function.Choose(e.Func.Name.Name, candidates, typesOf(exprsOf(args)))
	if err != nil {
		return nil, nil, err
	}
	return fitting[chosen], placings[chosen], nil
}

// placeArguments reports false unless each argument has a parameter, and each other parameter a default.
func (a *analyzer) placeArguments(routine *Routine, positional int, names []string, at ast.Node) ([]int, bool) {
	if positional > len(routine.Params) {
		return nil, false
	}
	places := firstPlaces(positional)
	for _, name := range names {
		place := slices.IndexFunc(routine.Params, func(param types.Field) bool { return param.Name == name })
		if place < positional {
			return nil, false
		}
		places = append(places, place)
	}
	for place := range routine.Params {
		if !slices.Contains(places, place) && !a.hasDefault(routine, place, at) {
			return nil, false
		}
	}
	return places, true
}

func (a *analyzer) hasDefault(routine *Routine, place int, at ast.Node) bool {
	if routine.Scalar != nil {
		return false
	}
	create := a.definition(routine, at)
	return create != nil && create.Params[place].Default != nil
}

// definition returns the parsed statement that created a routine, or nil after an error.
func (a *analyzer) definition(routine *Routine, at ast.Node) *ast.CreateFunction {
	create := a.definitions[routine.SQL]
	if create == nil {
		statement, _ := parser.Parse(routine.SQL)
		create, _ = statement.(*ast.CreateFunction)
		a.definitions[routine.SQL] = create
	}
	if create == nil || len(create.Params) != len(routine.Params) {
		a.failf(at, sqlerr.DataCorrupted, `the definition of function "%s" cannot be read`, routine.Name)
		return nil
	}
	return create
}

// asDeclared casts a value to the type of a parameter or a result. A numeric keeps the decimals that it prints with.
func (a *analyzer) asDeclared(value operand, to types.Type, context function.CastContext) plan.Expr {
	if value.Type().Kind == types.NumericKind && value.Type().Base() == to {
		return value.Expr
	}
	return a.convert(value.Expr, to, context, value.at)
}

func (a *analyzer) parameterDefault(routine *Routine, create *ast.CreateFunction, place int) plan.Expr {
	written := create.Params[place].Default
	b := a.binder(environment{}, &scope{}, "DEFAULT expressions")
	b.noSubqueries = true
	a.inlining = append(a.inlining, &inlining{routine: routine})
	value := b.expr(written)
	a.inlining = a.inlining[:len(a.inlining)-1]
	return a.expect(value, routine.Params[place].Type, function.Assignment, "DEFAULT", written)
}

// numberedArguments qualifies $1, $2 and so on in a function's body. No name that can be written is equal to it.
const numberedArguments = "\x00"

// numberedArgument reads $n in a function's body, as the column of an enclosing query that it is.
func (b *binder) numberedArgument(e *ast.Param) plan.Expr {
	if e.Number > b.inlining[len(b.inlining)-1].arguments {
		return b.failf(e, sqlerr.UndefinedParameter, "there is no parameter $%d", e.Number)
	}
	qualifier := []ast.Ident{{Loc: e.Loc, Name: numberedArguments}}
	return b.columnRef(&ast.ColumnRef{Loc: e.Loc, Qualifier: qualifier, Name: ast.Ident{Loc: e.Loc, Name: strconv.Itoa(e.Number)}})
}
