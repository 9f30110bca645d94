package trino

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/plan"
)

var placeholder = regexp.MustCompile(`\$[1-9]`)

// fill puts operands in the places $1, $2 and so on. It does not look inside them.
func fill(template string, operands ...string) string {
	return placeholder.ReplaceAllStringFunc(template, func(place string) string { return operands[place[1]-'1'] })
}

// expr returns text that can stand as the operand of any operator.
func (t *translator) expr(e plan.Expr) string {
	if t.refusal != nil {
		return ""
	}
	return t.bounded(t.operand(e))
}

func (t *translator) operand(e plan.Expr) string {
	switch e := e.(type) {
	case *plan.Const:
		return t.constant(e.Value)
	case *plan.ColumnRef:
		if text, ok := t.bound[e.Column.ID]; ok {
			return text
		}
		return t.pattern.column(t.nameOf(e.Column))
	case *plan.Call:
		text := t.call(e)
		t.refusal = sqlerr.Locate(t.refusal, e.Pos)
		return text
	case *plan.Compare:
		return t.compare(e.Op, e.Left, e.Right)
	case *plan.And:
		return "(" + strings.Join(mapSlice(e.Operands, t.expr), " AND ") + ")"
	case *plan.Or:
		return "(" + strings.Join(mapSlice(e.Operands, t.expr), " OR ") + ")"
	case *plan.Not:
		return "(NOT " + t.expr(e.Operand) + ")"
	case *plan.IsNull:
		return "(" + t.expr(e.Operand) + " IS NULL)"
	case *plan.Case:
		whens := mapSlice(e.Whens, func(w plan.When) string { return " WHEN " + t.expr(w.Condition) + " THEN " + t.expr(w.Result) })
		return "CASE" + strings.Join(whens, "") + " ELSE " + t.expr(e.Else) + " END"
	case *plan.Coalesce:
		return t.coalesce(mapSlice(e.Operands, t.expr))
	case *plan.Let:
		t.bound[e.Column.ID] = t.expr(e.Value)
		return t.expr(e.Body)
	case *plan.InList:
		if e.Operand.Type().IsFloat() && slices.ContainsFunc(e.List, mayBeNaN) {
			equalities := mapSlice(e.List, func(item plan.Expr) string { return t.compare(compare.Equal, e.Operand, item) })
			return "(" + strings.Join(equalities, " OR ") + ")"
		}
		return "(" + t.expr(e.Operand) + " IN (" + list(mapSlice(e.List, t.expr)) + "))"
	case *plan.Quantified:
		return t.quantified(e)
	case *plan.Subquery:
		return t.subquery(e)
	}
	return t.patternExpr(e)
}

func (t *translator) coalesce(operands []string) string {
	if len(operands) == 1 {
		return operands[0]
	}
	return "coalesce(" + list(operands) + ")"
}

func mayBeNaN(e plan.Expr) bool {
	constant, ok := e.(*plan.Const)
	return e.Type().IsFloat() && (!ok || math.IsNaN(constant.Value.Float()))
}

// floatComparisons treat NaN as equal to itself and greater than any number. In Trino it compares false with all.
var floatComparisons = map[compare.Op]string{
	compare.Equal:          "($1 = $2 OR is_nan($1) AND is_nan($2))",
	compare.NotEqual:       "($1 <> $2 AND NOT (is_nan($1) AND is_nan($2)))",
	compare.Less:           "($1 < $2 OR is_nan($2) AND NOT is_nan($1))",
	compare.Greater:        "($1 > $2 OR is_nan($1) AND NOT is_nan($2))",
	compare.LessOrEqual:    "($1 <= $2 OR is_nan($2) AND $1 IS NOT NULL)",
	compare.GreaterOrEqual: "($1 >= $2 OR is_nan($1) AND $2 IS NOT NULL)",
}

func (t *translator) compare(op compare.Op, left, right plan.Expr) string {
	template := "($1 " + op.String() + " $2)"
	switch {
	case left.Type().Array && op <= compare.NotEqual:
		// NULL elements are equal to each other.
		nullSafe := map[compare.Op]compare.Op{compare.Equal: compare.NotDistinct, compare.NotEqual: compare.Distinct}[op]
		template = "IF($1 IS NOT NULL AND $2 IS NOT NULL, $1 " + nullSafe.String() + " $2)"
	case left.Type().Array && op < compare.NotDistinct:
		return t.refuse("the order of arrays", "Trino refuses those with NULL elements.")
	case op >= compare.NotDistinct:
	case mayBeNaN(right) && (mayBeNaN(left) || op != compare.Equal), mayBeNaN(left) && (op == compare.Greater || op == compare.GreaterOrEqual):
		template = floatComparisons[op]
	}
	return fill(template, t.expr(left), t.expr(right))
}

func (t *translator) quantified(e *plan.Quantified) string {
	test, ok := e.Test.(*plan.Compare)
	if ok && !test.Left.Type().IsFloat() && plan.SameExpr(test.Right, e.Element.Ref()) {
		// An empty array holds nothing, not even a NULL that might be the value.
		contains := fill("IF(cardinality($1) = 0, false, contains($1, $2))", t.expr(e.Array), t.expr(test.Left))
		switch {
		case test.Op == compare.Equal && !e.All:
			return contains
		case test.Op == compare.NotEqual && e.All:
			return "(NOT " + contains + ")"
		}
	}
	if t.pattern != nil {
		return t.refuse("this ANY or ALL in a pattern", "Trino allows no lambda there.")
	}
	name := map[bool]string{false: "any_match(", true: "all_match("}[e.All]
	return name + t.expr(e.Array) + ", " + t.nameOf(e.Element) + " -> " + t.expr(e.Test) + ")"
}

func (t *translator) subquery(e *plan.Subquery) string {
	var test *plan.Compare
	var left string
	if e.Kind == plan.AnySubquery {
		var ok bool
		test, ok = e.Test.(*plan.Compare)
		if !ok || test.Left.Type().IsFloat() || test.Left.Type().Array {
			return t.refuse("this IN, ANY or ALL over a subquery", "Only a plain comparison of one value that is no float keeps its meaning.")
		}
		left = t.expr(test.Left)
	}
	pattern := t.pattern
	t.pattern = nil
	defer func() { t.pattern = pattern }()
	input := t.relation(e.Plan)
	switch e.Kind {
	case plan.ExistsSubquery:
		return "(EXISTS " + input.item() + ")"
	case plan.AnySubquery:
		operator := test.Op.String() + " ANY"
		if test.Op == compare.Equal {
			operator = "IN"
		}
		return "(" + left + " " + operator + " " + nested(selectFrom([]string{t.expr(test.Right)}, input.item())) + ")"
	}
	value := t.nameOf(e.Plan.Columns()[0])
	if e.Kind == plan.ArraySubquery {
		value = "coalesce(array_agg(" + value + clause("ORDER BY", orderList(input.order)) + "), ARRAY[])"
	}
	return nested(selectFrom([]string{value}, input.item()))
}
