package rewrite

import (
	"slices"

	"github.com/minidb/minidb/plan"
)

// pruneColumns drops every column, call and measure that nothing reads.
func (*rewriter) pruneColumns(root plan.Node) plan.Node {
	p := pruner{needed: plan.ColumnSet{}, scans: map[*plan.CommonTable][]*plan.CommonScan{}}
	return p.exactly(root, root.Columns())
}

// pruner works from the root down. Since IDs are unique, one set serves: on reaching a node, it holds those of the
// node's columns that something above reads.
type pruner struct {
	needed plan.ColumnSet
	scans  map[*plan.CommonTable][]*plan.CommonScan
}

// exactly prunes n so that it has just the given columns, in order.
func (p pruner) exactly(n plan.Node, columns []plan.Column) plan.Node {
	columns = slices.Clone(columns)
	p.needed.Add(columns...)
	n = p.prune(n)
	if slices.Equal(n.Columns(), columns) {
		return n
	}
	return &plan.Project{Input: n, Output: columns, Exprs: plan.Refs(columns)}
}

// narrowed prunes the input of a node that copies whole rows, so that it is not handed columns that were only
// needed further down.
func (p pruner) narrowed(n plan.Node) plan.Node {
	wanted := p.neededOf(n.Columns())
	n = p.prune(n)
	if len(n.Columns()) == len(wanted) {
		return n
	}
	return &plan.Project{Input: n, Output: wanted, Exprs: plan.Refs(wanted)}
}

func (p pruner) neededOf(columns []plan.Column) []plan.Column {
	return pick(columns, p.neededPlaces(columns))
}

func (p pruner) neededPlaces(columns []plan.Column) []int {
	var places []int
	for i, column := range columns {
		if p.needed[column.ID] {
			places = append(places, i)
		}
	}
	return places
}

func pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

func (p pruner) prune(n plan.Node) plan.Node {
	p.dropOutputs(n)
	if window, ok := n.(*plan.Window); ok && len(window.Calls) == 0 {
		return p.prune(window.Input)
	}
	p.noteReads(n)
	switch n := n.(type) {
	case *plan.Join:
		// The right side goes first, since it may read the left.
		n.Right = p.narrowed(n.Right)
		n.Left = p.narrowed(n.Left)
	case *plan.Sort:
		n.Input = p.narrowed(n.Input)
	case *plan.SetOperation:
		if n.Op != plan.UnionAll {
			p.needed.Add(n.Output...)
		}
		places := p.neededPlaces(n.Output)
		n.Output = pick(n.Output, places)
		plan.ReplaceInputs(n, func(input plan.Node) plan.Node { return p.exactly(input, pick(input.Columns(), places)) })
	case *plan.Recursion:
		plan.ReplaceInputs(n, p.whole)
	case *plan.With:
		n.Input = p.prune(n.Input)
		for _, table := range slices.Backward(n.Tables) {
			p.pruneCommon(table)
		}
	default:
		plan.ReplaceInputs(n, p.prune)
	}
	return n
}

func (p pruner) whole(n plan.Node) plan.Node { return p.exactly(n, n.Columns()) }

func (p pruner) dropOutputs(n plan.Node) {
	unusedCall := func(call *plan.WindowCall) bool { return !p.needed[call.Output.ID] }
	switch n := n.(type) {
	case *plan.Scan:
		places := p.neededPlaces(n.Output)
		n.Output, n.Fields = pick(n.Output, places), pick(n.Fields, places)
	case *plan.CommonScan:
		places := p.neededPlaces(n.Output)
		n.Output, n.Fields = pick(n.Output, places), pick(n.Fields, places)
		p.scans[n.Table] = append(p.scans[n.Table], n)
	case *plan.Values:
		if places := p.neededPlaces(n.Output); len(places) < len(n.Output) && !plan.HasVolatile(n) {
			n.Output = pick(n.Output, places)
			for i, row := range n.Rows {
				n.Rows[i] = pick(row, places)
			}
		}
	case *plan.Project:
		for i, e := range n.Exprs {
			if plan.IsVolatile(e) { // it may be there for its effect
				p.needed.Add(n.Output[i])
			}
		}
		places := p.neededPlaces(n.Output)
		n.Output, n.Exprs = pick(n.Output, places), pick(n.Exprs, places)
	case *plan.Aggregate:
		places := p.neededPlaces(n.Results)
		n.Results, n.Calls = pick(n.Results, places), pick(n.Calls, places)
	case *plan.Window:
		n.Pass, n.Calls = p.neededOf(n.Pass), slices.DeleteFunc(n.Calls, unusedCall)
	case *plan.Recognize:
		n.Pass, n.Calls = p.neededOf(n.Pass), slices.DeleteFunc(n.Calls, unusedCall)
		n.Measures = slices.DeleteFunc(n.Measures, func(m plan.Measure) bool { return !p.needed[m.Output.ID] })
	}
}

// noteReads marks the columns that n reads, and prunes its subqueries.
func (p pruner) noteReads(n plan.Node) {
	p.needed.Add(plan.KeyColumns(n)...)
	for _, e := range plan.Exprs(n) {
		plan.Inspect(e, func(e plan.Expr) bool {
			if ref, ok := e.(*plan.ColumnRef); ok {
				p.needed.Add(ref.Column)
			}
			return true
		})
	}
	onlyCounted := map[plan.Node]bool{}
	for _, subquery := range plan.Subqueries(n) {
		onlyCounted[subquery.Plan] = subquery.Kind == plan.ExistsSubquery
	}
	replaceSubplans(n, func(subplan plan.Node) plan.Node {
		if onlyCounted[subplan] {
			return p.prune(subplan)
		}
		return p.whole(subplan)
	})
}

// pruneCommon keeps the columns of a common table that one of its scans reads.
func (p pruner) pruneCommon(table *plan.CommonTable) {
	var fields []int
	for _, scan := range p.scans[table] {
		fields = append(fields, scan.Fields...)
	}
	slices.Sort(fields)
	fields = slices.Compact(fields)
	for _, scan := range p.scans[table] {
		for i, field := range scan.Fields {
			scan.Fields[i], _ = slices.BinarySearch(fields, field)
		}
	}
	delete(p.scans, table)
	table.Plan = p.exactly(table.Plan, pick(table.Plan.Columns(), fields))
}
