package trino

import (
	"fmt"
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// aggregateSite tells where an aggregate stands: in a grouping, over a window or in a pattern.
type aggregateSite struct {
	grouped bool      // only there does Trino take DISTINCT, FILTER and ORDER BY
	order   []sortKey // of a grouping's input
	prefix  string    // FINAL
	suffix  string    // OVER
}

// sameAggregates have the same name and meaning in Trino.
var sameAggregates = []string{"count", "sum", "avg", "min", "max", "bool_and", "bool_or", "every", "any_value", "array_agg", "min_by", "max_by"}

// floatAggregates do too, but only for floats: for other numbers minidb gives an exact result.
var floatAggregates = []string{"stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp", "covar_pop", "covar_samp"}

func (t *translator) aggregate(call *plan.AggregateCall, site aggregateSite) string {
	name := call.Func.Name
	args, apply := t.aggregateParts(call, site)
	if len(call.Args) == 0 {
		return apply(name, args...)
	}
	of := call.Args[0].Type()
	switch {
	case name == "sum" && of == types.Int8:
		return apply(name, t.cast(args[0], of, types.Numeric))
	case name == "avg" && of == types.Interval:
		return "CAST(" + apply(name, t.cast(args[0], types.Int8, types.Numeric)) + " AS bigint)"
	case name == "avg" && !of.IsFloat():
		value := t.cast(args[0], of, types.Numeric)
		return fill(mean, apply("sum", value), apply("count", value))
	case name == "avg":
		return apply(name, t.cast(args[0], of, types.Float8))
	case name == "max" && of.IsFloat():
		// NaN is the greatest value in minidb.
		return fmt.Sprintf("IF(%s, CAST(nan() AS %s), %s)", apply("bool_or", "is_nan("+args[0]+")"), t.typeName(of), apply(name, args[0]))
	case name == "max_by" && call.Args[1].Type().IsFloat():
		return apply(name, args[0], fill("IF($1 IS NOT NULL, ROW(is_nan($1), IF(is_nan($1), 0, $1)))", args[1]))
	case name == "string_agg":
		if separator, ok := call.Args[1].(*plan.Const); ok {
			return fmt.Sprintf("IF(%s > 0, array_join(%s, %s))",
				apply("count", args[0]), apply("array_agg", args[0]), textLiteral(separator.Value.Text))
		}
	case slices.Contains(sameAggregates, name), slices.Contains(floatAggregates, name) && of == types.Float8:
		return apply(name, args...)
	}
	return t.refuseCall(name, call.Func.Args)
}

// aggregateArguments writes count(DISTINCT (a, b)) with a ROW of Trino's, which tells rows apart as minidb does unless they hold floats.
func (t *translator) aggregateArguments(call *plan.AggregateCall) []string {
	return mapSlice(call.Args, func(arg plan.Expr) string {
		row, isCall := arg.(*plan.Call)
		holdsFloat := func(field plan.Expr) bool { return field.Type().Elem().IsFloat() }
		if call.Func.Name == "count" && isCall && row.Func.Name == "ROW" && !slices.ContainsFunc(row.Args, holdsFloat) {
			return "ROW(" + list(mapSlice(row.Args, t.expr)) + ")"
		}
		return t.expr(arg)
	})
}

// aggregateParts returns the arguments of a call, and what writes a call of any aggregate over the same rows.
func (t *translator) aggregateParts(call *plan.AggregateCall, site aggregateSite) ([]string, func(name string, args ...string) string) {
	args, distinct, filter := t.aggregateArguments(call), "", ""
	order := mapSlice(call.OrderBy, func(key plan.OrderExpr) sortKey {
		// With DISTINCT, Trino sorts only by the arguments themselves.
		isFloat := key.Expr.Type().IsFloat()
		if call.Distinct && isFloat && key.Direction != (compare.Direction{}) {
			t.refuse("this order of DISTINCT floats", "Trino would put NaN elsewhere.")
		}
		return sortKey{t.expr(key.Expr), key.Direction, isFloat && !call.Distinct}
	})
	switch {
	case site.grouped && call.Distinct:
		// minidb gives distinct values in sorted order.
		distinct, order = "DISTINCT ", thenBy(order, mapSlice(args[:1], func(arg string) sortKey { return sortKey{column: arg} }))
	case site.grouped:
		order = thenBy(order, site.order)
	case call.Distinct || len(order) > 0 || call.Filter != nil && call.Func.Name == "array_agg":
		t.refuse("this call of "+call.Func.Name, "Trino takes no DISTINCT, ORDER BY or FILTER over a window or in a pattern.")
	}
	switch {
	case call.Filter != nil && site.grouped:
		filter = " FILTER (WHERE " + t.expr(call.Filter) + ")"
	case call.Filter != nil:
		if len(args) == 0 {
			args = []string{"1"}
		}
		args = mapSlice(args, func(arg string) string { return "IF(" + t.expr(call.Filter) + ", " + arg + ")" })
	}
	if len(args) == 0 {
		args = []string{t.pattern.column("*")}
	}
	return args, func(name string, args ...string) string {
		inside := distinct + list(args)
		if len(order) > 0 && slices.Contains([]string{"array_agg", "min_by", "max_by", "any_value"}, name) {
			inside += " ORDER BY " + orderList(order)
		}
		return site.prefix + name + "(" + inside + ")" + filter + site.suffix
	}
}
