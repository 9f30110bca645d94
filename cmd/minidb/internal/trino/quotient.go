package trino

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// A quotient in minidb has 16 significant digits or more, however small it is. A decimal in Trino has a fixed scale.
// So the quotients of a query's result are computed here, from operands that Trino sends: see finish.go. Those that Trino
// needs itself, to filter, sort or aggregate, have 20 decimals, and raise an error where too few digits are left.

// accurate returns a template that gives a decimal, unless a double shows that it has lost most of its digits.
func accurate(decimal, double string) string {
	return failing("abs(CAST("+decimal+" AS double) - "+double+") > abs("+double+") * 1e-9",
		"a numeric is too small for the 20 decimals that it has here: cast it to double precision", decimal)
}

const (
	roughQuotient = "CAST($1 AS double) / CAST($2 AS double)"
	// quotientDecimals are as many as minidb keeps: 16 or more significant digits, in groups of four.
	quotientDecimals = "16 - 4 * CAST(floor(log10(abs(" + roughQuotient + ") + 1e-30) / 4) AS integer)"
	// Adding this zero widens a decimal to at least 20 decimals, and cuts off none that it has.
	widening = " + DECIMAL '0.00000000000000000000')"
)

var (
	quotient = accurate("round(($1"+widening+" / $2, "+quotientDecimals+")", roughQuotient)
	// mean divides a sum by a count. It takes the whole part first, since the sum has no room for 20 decimals.
	mean = accurate("round(($1 - $1 % $2) / $2 + ($1 % $2"+widening+" / $2, "+quotientDecimals+")", roughQuotient)
	// longProduct multiplies numbers that have 20 decimals, which Trino would add up to more than 38.
	// With a = A + x and b = B + y, whole parts and fractions, a * b = A * b + x * B + x * y.
	longProduct = accurate("CAST(CAST(truncate($1) AS decimal(38,0)) * $2 + $1 % 1 * CAST(truncate($2) AS decimal(38,0))"+
		" + CAST(CAST($1 % 1 AS decimal(19,18)) * CAST($2 % 1 AS decimal(19,18)) AS decimal(38,20)) AS decimal(38,20))",
		"CAST($1 AS double) * CAST($2 AS double)")
)

// quotients knows which of a plan's values come from a division of numerics.
type quotients struct {
	sources map[plan.ColumnID][]plan.Expr // what each column is computed from
	known   map[plan.ColumnID]bool
}

func findQuotients(root plan.Node) *quotients {
	q := &quotients{sources: map[plan.ColumnID][]plan.Expr{}, known: map[plan.ColumnID]bool{}}
	plan.Walk(root, q.note)
	return q
}

func (q *quotients) note(node plan.Node) {
	add := func(column plan.Column, from ...plan.Expr) {
		q.sources[column.ID] = append(q.sources[column.ID], from...)
	}
	addCalls := func(calls []*plan.WindowCall) {
		for _, call := range calls {
			add(call.Output, call.Args...)
			if call.Aggregate != nil {
				add(call.Output, &plan.MatchAggregate{Call: call.Aggregate})
			}
		}
	}
	switch node := node.(type) {
	case *plan.Project:
		for i, column := range node.Output {
			add(column, node.Exprs[i])
		}
	case *plan.Aggregate:
		for i, column := range node.Results {
			add(column, &plan.MatchAggregate{Call: node.Calls[i]})
		}
	case *plan.Window:
		addCalls(node.Calls)
	case *plan.Recognize:
		addCalls(node.Calls)
		for _, measure := range node.Measures {
			add(measure.Output, measure.Expr)
		}
	case *plan.SetOperation:
		for _, input := range node.Inputs {
			for i, column := range input.Columns() {
				add(node.Output[i], column.Ref())
			}
		}
	case *plan.CommonScan:
		for i, field := range node.Fields {
			add(node.Output[i], node.Table.Plan.Columns()[field].Ref())
		}
	}
}

// reach reports whether a quotient goes into the value of e.
func (q *quotients) reach(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Call:
			return e.Func.Name == "/" && e.Type().Is(types.NumericKind)
		case *plan.MatchAggregate:
			return isNumericMean(e.Call)
		case *plan.Subquery:
			return e.Type().Is(types.NumericKind) && q.reachColumn(e.Plan.Columns()[0])
		case *plan.ColumnRef:
			return q.reachColumn(e.Column)
		}
		return false
	})
}

func (q *quotients) reachColumn(column plan.Column) bool {
	if _, seen := q.known[column.ID]; !seen {
		// A column that is passed on is among its own sources.
		q.known[column.ID] = false
		q.known[column.ID] = slices.ContainsFunc(q.sources[column.ID], q.reach)
	}
	return q.known[column.ID]
}

func isNumericMean(call *plan.AggregateCall) bool {
	return call.Func.Name == "avg" && call.Func.Result.Is(types.NumericKind)
}
