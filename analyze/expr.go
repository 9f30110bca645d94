package analyze

import (
	"math"
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// expr analyzes an expression. A string literal, a NULL or a parameter may still be of unknown type.
func (b *binder) expr(e ast.Expr) plan.Expr {
	defer b.leave()
	if !b.enter(e) {
		return null(types.Unknown)
	}
	switch e := e.(type) {
	case *ast.Literal:
		return b.literal(e)
	case *ast.Param:
		if len(b.inlining) > 0 {
			return b.numberedArgument(e)
		}
		return b.param(e)
	case *ast.ColumnRef:
		return b.columnRef(e)
	case *ast.Unary:
		return b.apply(e.Op, e, b.operands(e.Operand)...)
	case *ast.Binary:
		return b.binary(e)
	case *ast.Logic:
		return b.logic(e)
	case *ast.Not:
		return &plan.Not{Operand: b.condition(e.Operand, "NOT")}
	case *ast.Is:
		return b.isTest(e)
	case *ast.IsDistinct:
		return b.isDistinct(e)
	case *ast.Between:
		return b.between(e)
	case *ast.InList:
		return negateIf(e.Not, b.inList(e))
	case *ast.Quantified:
		return b.quantified(e)
	case *ast.Subquery:
		return b.writtenAs(e, b.subquery(e))
	case *ast.Case:
		return b.caseExpr(e)
	case *ast.Cast:
		return b.cast(e)
	case *ast.Collate:
		return b.collate(e)
	case *ast.Array:
		return b.array(e, types.Unknown)
	case *ast.Row:
		return b.rowValue(e)
	case *ast.Star:
		if table := b.wholeTable(e); table != nil {
			return b.tableValue(table, e)
		}
	case *ast.Subscript:
		array := b.operands(e.Operand)[0]
		return b.apply(function.Subscript, e, array, b.subscript(array, e.Index, 0, e))
	case *ast.Slice:
		array := b.operands(e.Operand)[0]
		return b.apply(function.Slice, e, array, b.subscript(array, e.Lower, 1, e), b.subscript(array, e.Upper, math.MaxInt32, e))
	case *ast.FieldSelect:
		return b.fieldSelect(e)
	case *ast.Call:
		return b.call(e)
	case *ast.MeasureRef:
		return b.measureRef(e)
	}
	return b.fail(e, b.misplaced(e))
}

// misplaced returns the error for syntax that is no value by itself.
func (b *binder) misplaced(e ast.Expr) error {
	switch e := e.(type) {
	case *ast.Default:
		return sqlerr.New(sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	case *ast.NamedArg:
		return sqlerr.Unsupported("a named argument of this function")
	case *ast.Variadic:
		return sqlerr.Unsupported("VARIADIC in this place")
	case *ast.Star:
		if b.pattern != nil {
			return sqlerr.New(sqlerr.SyntaxError, "%s.* is allowed only as the argument of count", dotted(e.Qualifier))
		}
		if len(e.Qualifier) > 0 && b.scope.table(e.Qualifier) == nil && b.wholeTable(e) == nil {
			return b.noSuchTable(e.Qualifier)
		}
	}
	return errWholeRow
}

// operand is an analyzed expression with the place where it was written.
type operand struct {
	plan.Expr
	at ast.Node
}

func (b *binder) operands(exprs ...ast.Expr) []operand {
	return mapSlice(exprs, func(e ast.Expr) operand { return operand{b.expr(e), e} })
}

func exprsOf(operands []operand) []plan.Expr {
	return mapSlice(operands, func(o operand) plan.Expr { return o.Expr })
}

// apply calls a built-in function or operator.
func (a *analyzer) apply(name string, at ast.Node, args ...operand) plan.Expr {
	args, hasEmpty := a.suited(name, args, func(args []operand) bool {
		_, err := resolve(name, args)
		return err == nil
	})
	scalar, err := resolve(name, args)
	if err != nil {
		return a.fail(at, withAdvice(err, name, args...))
	}
	if hasEmpty && scalar.Strict {
		return a.arbitraryNull(scalar.Result)
	}
	return &plan.Call{Func: scalar, Args: a.arguments(args, scalar.Args), Pos: a.pos(at)}
}

func resolve(name string, args []operand) (*function.Scalar, error) {
	return function.Resolve(name, mapSlice(args, func(o operand) function.Arg {
		if constant, ok := o.Expr.(*plan.Const); ok {
			return function.Arg{Type: o.Type(), Const: &constant.Value}
		}
		return function.Arg{Type: o.Type()}
	}))
}

// arguments casts the arguments of a call to the types of the overload that was chosen.
func (a *analyzer) arguments(args []operand, params []types.Type) []plan.Expr {
	exprs := make([]plan.Expr, len(args))
	for i, arg := range args {
		exprs[i] = a.convert(arg.Expr, params[i], function.Explicit, arg.at)
	}
	return exprs
}

func (b *binder) logic(e *ast.Logic) plan.Expr {
	if e.Op == ast.And {
		return &plan.And{Operands: b.conditions(e.Operands, "AND")}
	}
	return &plan.Or{Operands: b.conditions(e.Operands, "OR")}
}

func (b *binder) conditions(exprs []ast.Expr, construct string) []plan.Expr {
	return mapSlice(exprs, func(e ast.Expr) plan.Expr { return b.condition(e, construct) })
}

func negateIf(negate bool, e plan.Expr) plan.Expr {
	if negate {
		return &plan.Not{Operand: e}
	}
	return e
}

func (b *binder) isTest(e *ast.Is) plan.Expr {
	if e.Test == ast.IsNull {
		// A row IS NULL if every field is, and IS NOT NULL if none is.
		return allOf(mapSlice(b.testedFields(e.Operand), func(field operand) plan.Expr {
			b.refuseRecord("testing a record for NULL", field.Type(), field.at)
			return negateIf(e.Not, &plan.IsNull{Operand: b.typed(field.Expr, field.at)})
		}))
	}
	name := map[ast.IsTest]string{ast.IsTrue: "IS TRUE", ast.IsFalse: "IS FALSE", ast.IsUnknown: "IS UNKNOWN"}[e.Test]
	value := b.condition(e.Operand, name)
	if e.Test == ast.IsUnknown {
		return negateIf(e.Not, &plan.IsNull{Operand: value})
	}
	return negateIf(e.Not, &plan.Compare{Op: compare.NotDistinct, Left: value, Right: boolean(e.Test == ast.IsTrue)})
}

// share lets body use a value several times. One that is costly or volatile is computed once.
func (a *analyzer) share(value operand, body func(operand) plan.Expr) plan.Expr {
	if isTrivial(value.Expr) {
		return body(value)
	}
	column := a.column("value", value.Type())
	a.detection.derive(column, value.Expr)
	return &plan.Let{Column: column, Value: value.Expr, Body: body(operand{column.Ref(), value.at})}
}

// shareAll is share for the fields of a row.
func (a *analyzer) shareAll(values []operand, body func([]operand) plan.Expr) plan.Expr {
	shared := slices.Clone(values)
	var from func(i int) plan.Expr
	from = func(i int) plan.Expr {
		if i == len(values) {
			return body(shared)
		}
		return a.share(values[i], func(value operand) plan.Expr {
			shared[i] = value
			return from(i + 1)
		})
	}
	return from(0)
}

func isTrivial(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Const, *plan.ColumnRef, *parameter, *plan.Classifier:
		return true
	case *plan.Navigate:
		return isTrivial(e.Arg)
	}
	return false
}

// branches analyzes the parts of a construct that evaluates only some of them.
func (b *binder) branches(construct string, at ast.Node, analysis func() plan.Expr) plan.Expr {
	before := b.sets.used()
	result := analysis()
	if b.sets.used() != before {
		b.failf(at, sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct)
	}
	return result
}

func (b *binder) caseExpr(e *ast.Case) plan.Expr {
	return b.branches("CASE", e, func() plan.Expr {
		if e.Operand == nil {
			return b.searchedCase(e, func(when ast.Expr) plan.Expr { return b.condition(when, "CASE/WHEN") })
		}
		return b.share(operand{b.typed(b.expr(e.Operand), e.Operand), e.Operand}, func(value operand) plan.Expr {
			return b.searchedCase(e, func(when ast.Expr) plan.Expr { return b.compare("=", when, value, b.operands(when)[0]) })
		})
	})
}

func (b *binder) searchedCase(e *ast.Case, condition func(ast.Expr) plan.Expr) plan.Expr {
	whens := make([]plan.When, len(e.Whens))
	// As in PostgreSQL, ELSE has the first say in the type.
	results := []operand{{null(types.Unknown), e}}
	for i, when := range e.Whens {
		whens[i].Condition = condition(when.Condition)
		results = append(results, b.operands(when.Result)...)
	}
	if e.Else != nil {
		results[0] = b.operands(e.Else)[0]
	}
	exprs, common := b.unified("CASE", results)
	for i := range whens {
		whens[i].Result = exprs[i+1]
	}
	return &plan.Case{Whens: whens, Else: exprs[0], Result: common}
}

func (a *analyzer) unified(construct string, operands []operand) ([]plan.Expr, types.Type) {
	exprs := exprsOf(operands)
	return exprs, a.unify(construct, exprs, func(i int) ast.Node { return operands[i].at })
}

func (b *binder) collate(e *ast.Collate) plan.Expr {
	value := b.typed(b.expr(e.Operand), e.Operand)
	if !value.Type().Elem().IsString() {
		return b.failf(e, sqlerr.DatatypeMismatch, "collations are not supported by type %s", value.Type())
	}
	if name := e.Collation.Name.Name; !slices.Contains([]string{"C", "POSIX", "default", "ucs_basic", "pg_c_utf8"}, name) {
		return b.fail(e.Collation, sqlerr.Unsupported(`collation "`+name+`"`).WithHint("Text sorts by its bytes."))
	}
	return value
}

// array analyzes ARRAY[...], whose elements a cast around it may give a type.
func (b *binder) array(e *ast.Array, element types.Type) plan.Expr {
	elements := b.operands(e.Elements...)
	for i, item := range elements {
		if item.Type().Array {
			return b.fail(item.at, errNestedArray)
		}
		if element != types.Unknown {
			elements[i].Expr = b.convert(item.Expr, element, function.Explicit, item.at)
		}
	}
	if len(elements) == 0 && element != types.Unknown {
		return &plan.Const{Value: vector.Value{Type: element.ArrayOf(), Elems: []vector.Value{}}}
	}
	return b.apply(function.ArrayConstructor, e, elements...)
}

// subscript analyzes an index, or the bound of a slice, which may be left out.
func (b *binder) subscript(array plan.Expr, e ast.Expr, absent int64, at ast.Node) operand {
	if e == nil {
		return operand{integer(absent, types.Int4), at}
	}
	index := b.expr(e)
	if index.Type().IsNumber() {
		index = b.convert(index, types.Int4, function.Assignment, e)
	}
	return b.shifted(operand{index, e}, array, 1)
}
