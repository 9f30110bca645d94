package live

import (
	"slices"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/window/pattern"
)

// Query is a plan that can run live: a scan, a selection, one pattern, and another selection.
type Query struct {
	Scan    *plan.Scan
	Pattern *plan.Recognize

	below, above selection
	// eventTime and keys are the pattern's first ORDER BY key and its PARTITION BY, over the columns of the scan.
	eventTime plan.Expr
	keys      []plan.Expr
}

// selection is a chain of filters and projections, as one of each over the columns of the chain's input.
type selection struct {
	input      []plan.Column
	conditions []plan.Expr
	exprs      []plan.Expr
}

// Split takes a plan apart, or says why it cannot be live. written is the text's tree, which gives errors their positions.
func Split(root plan.Node, written ast.Node) (*Query, error) {
	above, top := flatten(root)
	recognize, ok := top.(*plan.Recognize)
	if !ok {
		return nil, refuseNode(top, written)
	}
	below, bottom := flatten(recognize.Input)
	scan, ok := bottom.(*plan.Scan)
	if !ok {
		return nil, refuseBelow(bottom, written)
	}
	if err := checkEventTime(recognize, written); err != nil {
		return nil, err
	}

	// The pattern passes its keys on even if nothing reads them, so that an error above it can name one.
	passing := *recognize
	passed := plan.NewColumnSet(recognize.Pass...)
	for _, key := range recognize.PartitionBy {
		if !passed[key.ID] {
			passing.Pass = append(slices.Clip(passing.Pass), key)
		}
	}
	above.input = passing.Columns()

	q := &Query{Scan: scan, Pattern: &passing, below: below, above: above}
	q.eventTime = below.exprs[q.inputPlace(recognize.OrderBy[0].Column)]
	for _, key := range recognize.PartitionBy {
		q.keys = append(q.keys, below.exprs[q.inputPlace(key)])
	}
	return q, nil
}

// flatten returns the filters and projections at the top of a plan, and the first other node below them.
func flatten(node plan.Node) (selection, plan.Node) {
	switch node := node.(type) {
	case *plan.With:
		return flatten(node.Input)
	case *plan.CommonScan:
		s, bottom := flatten(node.Table.Plan)
		s.exprs = pick(s.exprs, node.Fields)
		return s, bottom
	case *plan.Filter:
		s, bottom := flatten(node.Input)
		s.conditions = append(s.conditions, s.substitute(node.Input, node.Condition)...)
		return s, bottom
	case *plan.Project:
		s, bottom := flatten(node.Input)
		s.exprs = s.substitute(node.Input, node.Exprs...)
		return s, bottom
	}
	s := selection{input: node.Columns()}
	for _, column := range s.input {
		s.exprs = append(s.exprs, column.Ref())
	}
	return s, node
}

// substitute rewrites expressions over the columns of top, which are those that s computes, as ones over s's input.
func (s selection) substitute(top plan.Node, exprs ...plan.Expr) []plan.Expr {
	defined := map[plan.ColumnID]plan.Expr{}
	for i, column := range top.Columns() {
		defined[column.ID] = s.exprs[i]
	}
	substituted := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		substituted[i] = plan.Substitute(e, defined)
	}
	return substituted
}

func (q *Query) inputPlace(column plan.Column) int { return placeOf(column, q.Pattern.Input.Columns()) }

func placeOf(column plan.Column, columns []plan.Column) int {
	return slices.IndexFunc(columns, func(c plan.Column) bool { return c.ID == column.ID })
}

func pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// EventType returns the type of the event time.
func (q *Query) EventType() types.Type { return q.eventTime.Type() }

// SameEventTime reports whether two queries over one table compute the event time in the same way.
func (q *Query) SameEventTime(other *Query) bool {
	renamed := map[plan.ColumnID]plan.Expr{}
	for i, field := range other.Scan.Fields {
		// A column that q lacks gets an ID that the analyzer never gives.
		renamed[other.Scan.Output[i].ID] = plan.Column{ID: -1, Type: other.Scan.Output[i].Type}.Ref()
		if at := slices.Index(q.Scan.Fields, field); at >= 0 {
			renamed[other.Scan.Output[i].ID] = q.Scan.Output[at].Ref()
		}
	}
	return plan.SameExpr(q.eventTime, plan.Substitute(other.eventTime, renamed))
}

// EventTimeNeedsZone reports whether the event time of a row depends on the time zone.
func (q *Query) EventTimeNeedsZone() bool {
	return plan.Contains(q.eventTime, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && call.Func.Volatility == function.Stable
	})
}

// UnboundedWarning returns a warning if what the pattern must remember has no bound, and otherwise nil.
func (q *Query) UnboundedWarning() (*sqlerr.Error, error) {
	program, err := pattern.Compile(q.Pattern, pattern.Options{Live: true})
	if err != nil || program.Unbounded() == "" {
		return nil, err
	}
	return sqlerr.New(sqlerr.Warning, "the state of this live pattern has no bound: %s", program.Unbounded()), nil
}
