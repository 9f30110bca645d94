package analyze

import (
	"math"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// within analyzes the span of PATTERN (...) WITHIN span.
func (b *binder) within(e ast.Expr, order []plan.OrderExpr) *plan.Within {
	if len(order) == 0 {
		b.fail(e, sqlerr.New(sqlerr.WindowingError, "WITHIN requires ORDER BY").WithDetail("The span is measured on the first ORDER BY key."))
		return nil
	}
	span := b.forClause("WITHIN").expr(e)
	order[0].Expr = b.keyFor(order[0].Expr, span)
	key := order[0].Expr
	if !isConstant(span) {
		b.failf(e, sqlerr.InvalidColumnReference, "the span of WITHIN must be a constant")
	}
	if plan.IsVolatile(key) || plan.HasSubquery(key) {
		b.fail(e, sqlerr.Unsupported("WITHIN over an ORDER BY key that is volatile or has a subquery"))
	}
	keyType, spanType := b.withinTypes(key.Type().Base(), span.Type().Base(), e)
	if b.err != nil {
		return nil
	}
	span = b.convert(span, spanType, function.Implicit, e)
	if value, known := b.evaluate(span, e); known {
		b.checkSpan(value, e)
		// A span that stands for "no limit" must not overflow the deadline.
		if spanType == types.Int8 && value.Lane > math.MaxInt64/2 {
			keyType, spanType = types.Numeric, types.Numeric
		}
		span = b.convert(&plan.Const{Value: value}, spanType, function.Implicit, e)
	}
	key = b.convert(key, keyType, function.Implicit, e)
	op := "+"
	if order[0].Desc {
		op = "-"
	}
	return &plan.Within{Span: span, Key: key, Deadline: b.apply(op, e, operand{key, e}, operand{span, e})}
}

// withinTypes returns the types in which the deadline is computed.
func (a *analyzer) withinTypes(key, span types.Type, at ast.Node) (keyType, spanType types.Type) {
	mismatch := sqlerr.New(sqlerr.DatatypeMismatch, "a span of type %s does not suit an ORDER BY key of type %s", span, key)
	switch {
	case isTemporal(key) && !span.Is(types.IntervalKind) && span != types.Unknown:
		a.fail(at, mismatch.WithHint("Write an interval, such as WITHIN INTERVAL '10 minutes'."))
	case key == types.Date:
		return types.Timestamp, types.Interval
	case key.Is(types.TimeKind): // a time plus an interval would wrap round at midnight
		return types.Interval, types.Interval
	case isTemporal(key):
		return key, types.Interval
	case !key.IsNumber():
		a.failf(at, sqlerr.DatatypeMismatch, "WITHIN requires a first ORDER BY key that is a number or a time, not type %s", key)
	case !span.IsNumber() && span != types.Unknown:
		a.fail(at, mismatch.WithHint("Write a number, in the key's own unit."))
	case key.IsFloat() || span.IsFloat():
		return types.Float8, types.Float8
	case key == types.Numeric || span == types.Numeric:
		return types.Numeric, types.Numeric
	}
	return types.Int8, types.Int8
}

func (a *analyzer) checkSpan(span vector.Value, at ast.Node) {
	if span.Null {
		a.failf(at, sqlerr.NullValueNotAllowed, "the span of WITHIN must not be null")
		return
	}
	valid := span.Lane >= 0
	switch span.Type.Kind {
	case types.Float8Kind:
		valid = span.Float() >= 0
	case types.NumericKind:
		valid = span.High >= 0
	case types.IntervalKind:
		days, _ := vector.IntervalLength(span.High, span.Lane)
		valid = days >= 0
	}
	if !valid {
		a.fail(at, sqlerr.New(sqlerr.InvalidParameterValue, "the span of WITHIN must not be negative").
			WithHint("With ORDER BY ... DESC the span is positive too."))
	}
}

// isConstant reports whether e has one value for the whole statement, which can be computed before it runs.
func isConstant(e plan.Expr) bool {
	return len(plan.ColumnsRead(e)) == 0 && !plan.HasSubquery(e) && !plan.IsVolatile(e)
}
