package explain

import (
	"strconv"

	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/parser"
)

// names tells apart the columns of a plan that have the same name: those of tables by their table, the rest by a number.
type names map[plan.ColumnID]string

func newNames(root plan.Node) names {
	n := namer{origins: map[plan.ColumnID]origin{}, copies: map[plan.ColumnID]plan.Column{}, scans: map[string]int{}}
	plan.Walk(root, n.visit)
	sharers := map[string]int{}
	for _, o := range n.origins {
		sharers[o.name]++
	}
	result, numbered := names{}, map[string]int{}
	// Inner nodes come last in a walk, and get the plain names.
	for i := len(n.order) - 1; i >= 0; i-- {
		id := n.order[i]
		switch o := n.origins[id]; {
		case sharers[o.name] > 1 && o.table != "" && len(n.scans) > 1:
			result[id] = o.table + "." + o.name
		case numbered[o.name] > 0:
			result[id] = o.name + "_" + strconv.Itoa(numbered[o.name])
			numbered[o.name]++
		default:
			result[id], numbered[o.name] = o.name, 1
		}
	}
	for id := range n.copies {
		source := n.copies[id]
		for n.isCopy(source.ID) {
			source = n.copies[source.ID]
		}
		result[id] = result.of(source)
	}
	return result
}

func (n names) of(column plan.Column) string {
	if name, ok := n[column.ID]; ok {
		return name
	}
	return plainName(column)
}

func plainName(column plan.Column) string {
	if column.Name == "" || column.Name == "?column?" {
		return "expr"
	}
	return parser.QuoteIdent(column.Name)
}

type origin struct{ table, name string }

type namer struct {
	origins map[plan.ColumnID]origin
	order   []plan.ColumnID
	// copies are the columns that a projection only renames. They go by the name of their source,
	// since such a projection may not be shown.
	copies map[plan.ColumnID]plan.Column
	scans  map[string]int // the labels given to scans
}

func (n *namer) isCopy(id plan.ColumnID) bool {
	_, ok := n.copies[id]
	return ok
}

func (n *namer) visit(node plan.Node) {
	inherited, table := plan.NewColumnSet(), ""
	for _, input := range plan.Inputs(node) {
		inherited.Add(input.Columns()...)
	}
	switch node := node.(type) {
	case *plan.Scan:
		table = n.label(node.Relation.Name())
	case *plan.Project:
		for i, e := range node.Exprs {
			if ref, ok := e.(*plan.ColumnRef); ok {
				if inherited.Add(node.Output[i]); ref.Column.ID != node.Output[i].ID {
					n.copies[node.Output[i].ID] = ref.Column
				}
			}
		}
	}
	for _, column := range node.Columns() {
		if _, seen := n.origins[column.ID]; !seen && !inherited[column.ID] {
			n.origins[column.ID], n.order = origin{table, plainName(column)}, append(n.order, column.ID)
		}
	}
}

// label names a scan, numbering the later ones of one relation as PostgreSQL does.
func (n *namer) label(relation string) string {
	label := relation
	if earlier := n.scans[relation]; earlier > 0 {
		label += "_" + strconv.Itoa(earlier)
		n.scans[label]++
	}
	n.scans[relation]++
	return parser.QuoteIdent(label)
}
