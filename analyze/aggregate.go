package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// aggregateCall analyzes the call of an aggregate, wherever it stands. It returns nil after an error.
func (b *binder) aggregateCall(e *ast.Call) *plan.AggregateCall {
	name := e.Func.Name.Name
	b.refuseNullTreatment(e)
	args := b.aggregateArguments(e)
	call := &plan.AggregateCall{Distinct: e.Distinct, OrderBy: b.orderExprs(slices.Concat(e.OrderBy, e.WithinGroup)), Pos: b.pos(e)}
	switch ordered := aggregate.IsWithinGroup(name); {
	case ordered && e.WithinGroup == nil:
		b.failf(e, sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case !ordered && e.WithinGroup != nil:
		b.failf(e, sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	}
	for i, item := range e.WithinGroup {
		if _, isRow := item.Expr.(*ast.Row); isRow {
			b.fail(item, errWholeRow)
			return nil
		}
		args = append(args, operand{call.OrderBy[i].Expr, item.Expr})
	}
	if e.Filter != nil {
		call.Filter = b.condition(e.Filter, "FILTER")
	}
	args, _ = b.suited(name, args, func(args []operand) bool {
		_, err := aggregate.Resolve(name, typesOf(exprsOf(args)))
		return err == nil
	})
	var err error
	call.Func, err = aggregate.Resolve(name, typesOf(exprsOf(args)))
	if err != nil {
		b.fail(e, err)
		return nil
	}
	for _, key := range call.OrderBy {
		isKey := func(arg operand) bool { return plan.SameExpr(b.typed(arg.Expr, arg.at), key.Expr) }
		if e.Distinct && !slices.ContainsFunc(args, isKey) {
			b.failf(e, sqlerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
	}
	call.Args = b.arguments(args, call.Func.Args)
	if call.Func.SortsArgument {
		call.OrderBy = []plan.OrderExpr{{Expr: call.Args[0]}}
	}
	call.Func.OfRows = name == "json_agg" && b.isWholeRow(e.Args[0])
	return call
}

// aggregateArguments lets count(t.*) count a table's rows, and count(DISTINCT (a, b)) count rows, each as the array of its fields' texts.
func (b *binder) aggregateArguments(e *ast.Call) []operand {
	if e.Func.Name.Name != "count" || len(e.Args) != 1 {
		return b.callOperands(e, e.Args)
	}
	if table := b.wholeTable(e.Args[0]); table != nil && !e.Distinct {
		return []operand{{b.countedRow(table, e.Args[0]), e.Args[0]}}
	}
	return b.operands(e.Args...)
}

// fieldsOfRows replaces each row among keys by its fields.
func fieldsOfRows(keys []ast.Expr) []ast.Expr {
	var fields []ast.Expr
	for _, key := range keys {
		if row, ok := key.(*ast.Row); ok {
			fields = append(fields, fieldsOfRows(row.Fields)...)
		} else {
			fields = append(fields, key)
		}
	}
	return fields
}

func (b *binder) orderExprs(items []*ast.OrderItem) []plan.OrderExpr {
	var keys []plan.OrderExpr
	for _, item := range items {
		if row, ok := item.Expr.(*ast.Row); ok {
			keys = append(keys, b.orderExprs(fieldOrder(item, row))...)
			continue
		}
		keys = append(keys, plan.OrderExpr{Expr: b.sortKey(b.expr(item.Expr), item), Direction: direction(item)})
	}
	return keys
}

// fieldOrder returns the keys that order as a row does. Within a row a NULL is always the greatest value.
func fieldOrder(item *ast.OrderItem, row *ast.Row) []*ast.OrderItem {
	return mapSlice(fieldsOfRows(row.Fields), func(field ast.Expr) *ast.OrderItem {
		return &ast.OrderItem{Loc: ast.Loc{At: field.Pos()}, Expr: field, Desc: item.Desc}
	})
}

func direction(item *ast.OrderItem) compare.Direction {
	return compare.Direction{Desc: item.Desc, NullsFirst: item.Nulls == ast.NullsFirst || item.Nulls == ast.NullsDefault && item.Desc}
}
