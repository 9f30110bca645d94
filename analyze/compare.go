package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

var compareOps = map[string]compare.Op{
	"=": compare.Equal, "<>": compare.NotEqual, "<": compare.Less, "<=": compare.LessOrEqual, ">": compare.Greater, ">=": compare.GreaterOrEqual,
}

func (b *binder) binary(e *ast.Binary) plan.Expr {
	if _, compares := compareOps[e.Op]; !compares {
		return b.apply(e.Op, e, b.operands(e.Left, e.Right)...)
	}
	left := b.row(e.Left)
	if subquery, ok := e.Right.(*ast.Subquery); ok && len(left) > 1 && subquery.Kind == ast.ScalarSubquery {
		return b.compareWithQuery(e, left, subquery)
	}
	return b.compareRows(e.Op, e, left, b.row(e.Right))
}

// row analyzes the fields of a row. Any other expression is a row of one field.
func (b *binder) row(e ast.Expr) []operand {
	row, ok := e.(*ast.Row)
	switch {
	case !ok:
		return b.operands(e)
	case len(row.Fields) == 0:
		return []operand{{b.fail(e, sqlerr.Unsupported("a row of no fields")), e}}
	case len(row.Fields) > maxColumns:
		return []operand{{b.fail(e, errWideRow), e}}
	}
	return b.operands(row.Fields...)
}

// compare applies an operator that must give a boolean.
func (a *analyzer) compare(op string, at ast.Node, left, right operand) plan.Expr {
	code, compares := compareOps[op]
	if !compares {
		return a.expect(a.apply(op, at, left, right), types.Bool, function.Implicit, "ANY or ALL", at)
	}
	l, r := a.comparable(op, at, left, right)
	return &plan.Compare{Op: code, Left: l, Right: r}
}

// comparable casts two values to one kind.
func (a *analyzer) comparable(op string, at ast.Node, left, right operand) (plan.Expr, plan.Expr) {
	pair := []plan.Expr{left.Expr, right.Expr}
	meetDates(pair)
	left.Expr, right.Expr = pair[0], pair[1]
	a.refuseRecord("comparing a record", left.Type(), left.at)
	if op != "=" && op != "<>" {
		a.refuseDoubtful(left, right)
	}
	sides, _ := a.suited(op, []operand{left, right}, func(pair []operand) bool {
		_, _, err := function.ComparisonTypes(op, pair[0].Type(), pair[1].Type())
		return err == nil
	})
	left, right = sides[0], sides[1]
	left, right = asProcedure(left, right), asProcedure(right, left)
	leftType, rightType, err := function.ComparisonTypes(op, left.Type(), right.Type())
	a.fail(at, withAdvice(err, op, left, right))
	return a.convert(left.Expr, leftType, function.Implicit, left.at), a.convert(right.Expr, rightType, function.Implicit, right.at)
}

func (a *analyzer) sameWidth(left, right []operand, at ast.Node) bool {
	if len(left) != len(right) {
		a.failf(at, sqlerr.SyntaxError, "unequal number of entries in row expressions")
	}
	return len(left) == len(right)
}

func (a *analyzer) compareRows(op string, at ast.Node, left, right []operand) plan.Expr {
	if !a.sameWidth(left, right, at) {
		return null(types.Bool)
	}
	if len(left) == 1 {
		return a.compare(op, at, left[0], right[0])
	}
	switch op {
	case "=", "<>":
		tests := make([]plan.Expr, len(left))
		for i := range left {
			tests[i] = a.compare(op, at, left[i], right[i])
		}
		if op == "=" {
			return allOf(tests)
		}
		return anyOf(tests)
	case "<", "<=", ">", ">=":
		// The first pair that is unequal or holds a NULL decides.
		return a.shareAll([]operand{left[0], right[0]}, func(first []operand) plan.Expr {
			return &plan.Case{
				Whens:  []plan.When{{Condition: a.compare("=", at, first[0], first[1]), Result: a.compareRows(op, at, left[1:], right[1:])}},
				Else:   a.compare(op, at, first[0], first[1]),
				Result: types.Bool,
			}
		})
	}
	return a.fail(at, sqlerr.Unsupported("operator "+op+" on rows"))
}

func allOf(tests []plan.Expr) plan.Expr { return plan.Conjunction(tests) }

func anyOf(tests []plan.Expr) plan.Expr {
	if len(tests) == 1 {
		return tests[0]
	}
	return &plan.Or{Operands: tests}
}

func (b *binder) isDistinct(e *ast.IsDistinct) plan.Expr {
	left, right := b.row(e.Left), b.row(e.Right)
	_, leftIsRow := e.Left.(*ast.Row)
	if _, rightIsRow := e.Right.(*ast.Row); leftIsRow != rightIsRow {
		return b.fail(e, errWholeRow) // a row of NULLs is distinct from NULL
	}
	if !b.sameWidth(left, right, e) {
		return null(types.Bool)
	}
	op, join := compare.Distinct, anyOf
	if e.Not {
		op, join = compare.NotDistinct, allOf
	}
	tests := make([]plan.Expr, len(left))
	for i := range left {
		l, r := b.comparable("=", e, left[i], right[i])
		tests[i] = &plan.Compare{Op: op, Left: l, Right: r}
	}
	return join(tests)
}

func (b *binder) between(e *ast.Between) plan.Expr {
	value, low, high := b.row(e.Operand), b.row(e.Low), b.row(e.High)
	return negateIf(e.Not, b.shareAll(value, func(value []operand) plan.Expr {
		within := func(low, high []operand) plan.Expr {
			return allOf([]plan.Expr{b.compareRows(">=", e, value, low), b.compareRows("<=", e, value, high)})
		}
		if !e.Symmetric {
			return within(low, high)
		}
		return b.shareAll(slices.Concat(low, high), func(bounds []operand) plan.Expr {
			low, high := bounds[:len(low)], bounds[len(low):]
			return anyOf([]plan.Expr{within(low, high), within(high, low)})
		})
	}))
}

func (b *binder) inList(e *ast.InList) plan.Expr {
	left, items := b.row(e.Operand), mapSlice(e.List, b.row)
	all := slices.Concat(left, slices.Concat(items...))
	if len(all) == 1+len(items) && len(items) > 1 {
		if exprs, ok := b.ofOneKind(all); ok {
			return &plan.InList{Operand: exprs[0], List: exprs[1:]}
		}
	}
	return b.shareAll(left, func(left []operand) plan.Expr {
		return anyOf(mapSlice(items, func(item []operand) plan.Expr { return b.compareRows("=", e, left, item) }))
	})
}

// ofOneKind casts the values to a kind in which all can be compared, if there is one.
func (a *analyzer) ofOneKind(values []operand) ([]plan.Expr, bool) {
	exprs := exprsOf(values)
	meetDates(exprs)
	common, err := function.CommonType("IN", typesOf(exprs))
	// A char(n) compares with a column of text as text, and with a varchar as char(n), whatever their common type.
	isOtherColumn := func(e plan.Expr) bool { return e.Type().Kind != common.Kind && !is[*plan.Const](e) }
	if err != nil || common.IsString() && slices.ContainsFunc(exprs, isOtherColumn) {
		return nil, false
	}
	for i, value := range values {
		if t := exprs[i].Type(); t.Base() != common.Base() && (!t.IsInteger() || !common.IsInteger()) {
			exprs[i] = a.convert(exprs[i], common.Base(), function.Implicit, value.at)
		}
	}
	return exprs, true
}

func (b *binder) quantified(e *ast.Quantified) plan.Expr {
	if e.Query != nil {
		return b.writtenAs(e, b.quantifiedQuery(e))
	}
	left, array := b.operands(e.Left)[0], b.expr(e.Array)
	if array.Type() == types.Unknown {
		left.Expr = b.typed(left.Expr, e.Left)
		array = b.convert(array, left.Type().Base().ArrayOf(), function.Implicit, e.Array)
	}
	if !array.Type().Array {
		return b.failf(e, sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	if left.Type().Is(types.DateKind) {
		array = onOwnClock(array)
	}
	element := b.column("element", array.Type().Elem())
	return b.share(left, func(left operand) plan.Expr {
		return &plan.Quantified{All: e.All, Array: array, Element: element, Test: b.compare(e.Op, e, left, operand{element.Ref(), e.Array})}
	})
}

func (b *binder) nullIf(e *ast.Call) plan.Expr {
	args := b.operands(e.Args...)
	// The result has the type to which PostgreSQL's comparison brings the first argument. It compares
	// a real, a date or a timestamp as it is.
	first, second := b.comparable("=", e, args[0], args[1])
	compared := first.Type()
	if t := args[0].Type(); t.Is(types.Float4Kind) || t.Is(types.DateKind) || t.Is(types.TimestampKind) {
		first = args[0].Expr
	}
	return b.share(operand{first, e.Args[0]}, func(value operand) plan.Expr {
		equal := &plan.Compare{Op: compare.Equal, Left: b.convert(value.Expr, compared, function.Implicit, e), Right: second}
		return &plan.Case{Whens: []plan.When{{Condition: equal, Result: null(value.Type())}}, Else: value.Expr, Result: value.Type()}
	})
}
