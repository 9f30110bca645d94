package trino

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// finisher takes out of a plan the arithmetic from a result's quotients upwards, which minidb does with all its digits.
// For SELECT round(avg(x) * avg(y), 2), Trino sends two sums and two counts.
type finisher struct {
	quotients *quotients
	lastID    plan.ColumnID
	err       error
}

// splitOff returns the part of a query that Trino runs, and the expressions that make the result from its rows.
// It changes the plan.
func splitOff(query plan.Node) (remote plan.Node, results []plan.Expr, err error) {
	const beyondTheAnalyzersIDs = 1 << 30
	f := &finisher{quotients: findQuotients(query), lastID: beyondTheAnalyzersIDs}
	for _, column := range slices.Clone(query.Columns()) {
		results = append(results, f.lift(query, column))
	}
	sent := &plan.Project{Input: query}
	f.pass(sent, results...)
	return sent, results, f.err
}

func (f *finisher) newColumn(of types.Type) plan.Column {
	f.lastID++
	return plan.Column{ID: f.lastID, Name: "operand", Type: of}
}

// lift returns an expression for a column of a node. It adds to the node the columns that the expression reads.
func (f *finisher) lift(node plan.Node, column plan.Column) plan.Expr {
	if !f.quotients.reachColumn(column) {
		return column.Ref()
	}
	isIt := func(other plan.Column) bool { return other.ID == column.ID }
	switch node := node.(type) {
	case *plan.Sort, *plan.Limit, *plan.Filter, *plan.DistinctOn:
		return f.lift(plan.Inputs(node)[0], column)
	case *plan.With:
		return f.lift(node.Input, column)
	case *plan.Project:
		return f.liftProjection(node, node.Exprs[slices.IndexFunc(node.Output, isIt)])
	case *plan.Aggregate:
		if at := slices.IndexFunc(node.Results, isIt); at >= 0 && isNumericMean(node.Calls[at]) {
			return f.mean(node.Calls[at], func(part *plan.AggregateCall) plan.Expr {
				output := f.newColumn(part.Func.Result)
				node.Calls, node.Results = append(slices.Clip(node.Calls), part), append(slices.Clip(node.Results), output)
				return output.Ref()
			})
		}
	case *plan.Window:
		return f.liftWindow(node, column)
	case *plan.Recognize:
		if at := slices.IndexFunc(node.Measures, func(m plan.Measure) bool { return isIt(m.Output) }); at >= 0 {
			return f.liftMeasure(node, node.Measures[at].Expr)
		}
	}
	return column.Ref()
}

func (f *finisher) liftProjection(node *plan.Project, e plan.Expr) plan.Expr {
	return f.cut(e, func(operand plan.Expr) plan.Expr {
		if ref, ok := operand.(*plan.ColumnRef); ok {
			lifted := f.lift(node.Input, ref.Column)
			f.pass(node, lifted)
			return lifted
		}
		output := f.newColumn(operand.Type())
		node.Exprs, node.Output = append(slices.Clip(node.Exprs), operand), append(slices.Clip(node.Output), output)
		return output.Ref()
	})
}

// pass makes a projection hand on the columns that some expressions read.
func (f *finisher) pass(node *plan.Project, exprs ...plan.Expr) {
	for _, column := range missing(plan.ColumnsRead(exprs...), node.Output) {
		node.Exprs, node.Output = append(slices.Clip(node.Exprs), column.Ref()), append(slices.Clip(node.Output), column)
	}
}

func missing(wanted, present []plan.Column) []plan.Column {
	has := plan.NewColumnSet(present...)
	return slices.DeleteFunc(wanted, func(column plan.Column) bool { return has[column.ID] })
}

func (f *finisher) liftWindow(node *plan.Window, column plan.Column) plan.Expr {
	at := slices.IndexFunc(node.Calls, func(call *plan.WindowCall) bool { return call.Output.ID == column.ID })
	if at < 0 {
		lifted := f.lift(node.Input, column)
		node.Pass = slices.Concat(node.Pass, missing(plan.ColumnsRead(lifted), node.Pass))
		return lifted
	}
	whole := node.Calls[at]
	if whole.Aggregate == nil || !isNumericMean(whole.Aggregate) {
		return column.Ref()
	}
	return f.mean(whole.Aggregate, func(part *plan.AggregateCall) plan.Expr {
		call := *whole
		call.Aggregate, call.Output = part, f.newColumn(part.Func.Result)
		node.Calls = append(slices.Clip(node.Calls), &call)
		return call.Output.Ref()
	})
}

func (f *finisher) liftMeasure(node *plan.Recognize, e plan.Expr) plan.Expr {
	measure := func(operand plan.Expr) plan.Expr {
		output := f.newColumn(operand.Type())
		node.Measures = append(slices.Clip(node.Measures), plan.Measure{Expr: operand, Output: output})
		return output.Ref()
	}
	return f.cut(e, func(operand plan.Expr) plan.Expr {
		whole, ok := operand.(*plan.MatchAggregate)
		if !ok || !isNumericMean(whole.Call) {
			return measure(operand)
		}
		return f.mean(whole.Call, func(part *plan.AggregateCall) plan.Expr {
			return measure(&plan.MatchAggregate{Variable: whole.Variable, Final: whole.Final, Call: part})
		})
	})
}

// cut keeps the top of an expression, as far down as quotients reach, and replaces each operand below that by send's result.
func (f *finisher) cut(e plan.Expr, send func(operand plan.Expr) plan.Expr) plan.Expr {
	var keeps bool
	switch e.(type) {
	case *plan.Const:
		return e
	case *plan.Call, *plan.Compare:
		keeps = f.quotients.reach(e)
	case *plan.Case, *plan.Coalesce:
		// Trino would compute the operands of every branch.
		keeps = f.quotients.reach(e) && !plan.Contains(e, f.mayFailOnTrino)
	}
	if !keeps {
		return send(e)
	}
	return plan.MapOperands(e, func(operand plan.Expr) plan.Expr { return f.cut(operand, send) })
}

func (f *finisher) mayFailOnTrino(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		widens := e.IsCast() && e.Args[0].Type().IsInteger() && e.Type() == types.Numeric
		return !e.Func.Infallible && !widens && !f.quotients.reach(e)
	case *plan.Subquery:
		return true
	case *plan.Let, *plan.And, *plan.Or, *plan.Not, *plan.IsNull, *plan.InList, *plan.Quantified, *plan.Navigate:
		return f.quotients.reach(e)
	}
	return false
}

// mean returns a sum divided by a count, both of which send has Trino compute over the rows of a call of avg.
func (f *finisher) mean(avg *plan.AggregateCall, send func(part *plan.AggregateCall) plan.Expr) plan.Expr {
	var operands []plan.Expr
	for _, name := range []string{"sum", "count"} {
		part := *avg
		resolved, err := aggregate.Resolve(name, avg.Func.Args)
		if err != nil {
			return f.fail(err)
		}
		part.Func = resolved
		operand := send(&part)
		if !operand.Type().Is(types.NumericKind) {
			cast, err := function.Cast(operand.Type(), types.Numeric, function.Explicit)
			if err != nil {
				return f.fail(err)
			}
			operand = &plan.Call{Func: cast, Args: []plan.Expr{operand}}
		}
		operands = append(operands, operand)
	}
	divide, err := function.Resolve("/", []function.Arg{{Type: operands[0].Type()}, {Type: operands[1].Type()}})
	if err != nil {
		return f.fail(err)
	}
	return &plan.Call{Func: divide, Args: operands}
}

func (f *finisher) fail(err error) plan.Expr {
	f.err = err
	return &plan.Const{}
}
