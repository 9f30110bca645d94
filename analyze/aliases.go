package analyze

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// This file has what the types of PostgreSQL's catalogs do beyond their kinds: see types.Alias.

// shifted adds n to a subscript of an array that counts from zero, and leaves that of any other alone.
func (a *analyzer) shifted(subscript operand, array plan.Expr, n int64) operand {
	if array.Type().Alias != types.VectorAlias {
		return subscript
	}
	return operand{a.apply("+", subscript.at, subscript, operand{integer(n, types.Int4), subscript.at}), subscript.at}
}

// asProcedure turns the 0 that a function's name is compared with into the name that stands for no function.
func asProcedure(value, other operand) operand {
	constant, ok := value.Expr.(*plan.Const)
	if ok && other.Type().Alias == types.ProcedureAlias && constant.Type().IsInteger() && !constant.Value.Null && constant.Value.Lane == 0 {
		value.Expr = textConstant("-")
	}
	return value
}

// isExpandArray recognises the call with which JDBC lists the columns of a key.
func isExpandArray(e *ast.Call) bool {
	return e.Func.Schema.Name == "information_schema" && e.Func.Name.Name == "_pg_expandarray" && len(e.Args) == 1
}

// expandArray gives a pair for each element of an array of integers: the element, and its place counted from one.
func (b *binder) expandArray(e *ast.Call) plan.Expr {
	array := b.expr(e.Args[0])
	if !array.Type().Array || !array.Type().Elem().IsInteger() {
		return b.fail(e, sqlerr.Unsupported("_pg_expandarray of anything but an array of integers"))
	}
	setOf := func(name string, args ...ast.Expr) operand {
		call := &ast.Call{Loc: e.Loc, Func: ast.ObjectName{Name: ast.Ident{Name: name}}, Args: args}
		return operand{b.setCallInExpr(call), e}
	}
	element := setOf("unnest", e.Args[0])
	place := b.shifted(setOf("generate_subscripts", e.Args[0], &ast.Literal{Loc: e.Loc, Kind: ast.IntegerLiteral, Text: "1"}), array, 1)
	pair := b.apply("format", e, operand{textConstant("(%s,%s)"), e}, element, place)
	return &plan.Coalesce{Operands: []plan.Expr{pair}, Result: types.Type{Kind: types.TextKind, Alias: types.PairAlias}}
}

// fieldSelect reads x or n of such a pair. No other value has fields that can be selected.
func (b *binder) fieldSelect(e *ast.FieldSelect) plan.Expr {
	pair := b.operands(e.Operand)[0]
	place, isField := map[string]int64{"x": 1, "n": 2}[e.Field.Name]
	if pair.Type().Alias != types.PairAlias || !isField {
		return b.fail(e, sqlerr.Unsupported("selecting a field of a composite value"))
	}
	fields := b.apply("btrim", e, pair, operand{textConstant("()"), e})
	field := b.apply("split_part", e, operand{fields, e}, operand{textConstant(","), e}, operand{integer(place, types.Int4), e})
	return b.convert(field, types.Int4, function.Explicit, e)
}

// sessionUser returns what USER means where no column has that name, or nil for any other reference.
func (b *binder) sessionUser(ref *ast.ColumnRef, visible []plan.Column) plan.Expr {
	// SELECT User ID is a column that lacks its quotes.
	beginsWithUser := func(column plan.Column) bool { return strings.HasPrefix(strings.ToLower(column.Name), "user ") }
	if b.Catalog == nil || ref.Name.Name != "user" || ref.Name.Quoted || slices.ContainsFunc(visible, beginsWithUser) {
		return nil
	}
	if scalar, _ := b.Catalog.Function("user", nil); scalar != nil {
		return &plan.Call{Func: scalar, Pos: b.pos(ref)}
	}
	return nil
}
