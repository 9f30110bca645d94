package explain

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/plan"
)

// names tells apart the columns of a plan that have the same name: those of tables by their scan, the rest by a number.
// Numbers follow the columns' IDs, which follow the statement's text.
type names struct {
	columns map[plan.ColumnID]string
	// copies are the columns that a projection only renames. They go by the name of their source,
	// since such a projection may not be shown.
	copies map[plan.ColumnID]plan.Column
	scans  map[*plan.Scan]string
}

func newNames(root plan.Node) *names {
	n := &names{columns: map[plan.ColumnID]string{}, copies: map[plan.ColumnID]plan.Column{}, scans: map[*plan.Scan]string{}}
	var scans []*plan.Scan
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
		n.collect(node)
	})
	for id := range n.copies {
		delete(n.columns, id)
	}
	n.qualify(scans)
	numbers := numberer{}
	for _, id := range slices.Sorted(maps.Keys(n.columns)) {
		n.columns[id] = numbers.unique(n.columns[id])
	}
	return n
}

func (n *names) collect(node plan.Node) {
	switch node := node.(type) {
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Join, *plan.DistinctOn, *plan.With:
		return
	case *plan.Project:
		for i, e := range node.Exprs {
			if ref, ok := e.(*plan.ColumnRef); ok && ref.Column.ID != node.Output[i].ID {
				n.copies[node.Output[i].ID] = ref.Column
			}
		}
	}
	// The node that makes a column comes after those that pass it on, so its name wins.
	for _, column := range node.Columns() {
		n.columns[column.ID] = plainName(column)
	}
}

// qualify labels the scans, and puts a label before each column whose name another scan has too.
func (n *names) qualify(scans []*plan.Scan) {
	firstID := func(scan *plan.Scan) plan.ColumnID {
		if len(scan.Output) == 0 {
			return 0
		}
		return scan.Output[0].ID
	}
	slices.SortStableFunc(scans, func(a, b *plan.Scan) int { return cmp.Compare(firstID(a), firstID(b)) })
	labels, sharers := numberer{}, map[string]int{}
	for _, scan := range scans {
		n.scans[scan] = sqltext.QuoteIdent(labels.unique(scan.Relation.Name()))
		for _, column := range scan.Output {
			sharers[column.Name]++
		}
	}
	for _, scan := range scans {
		for _, column := range scan.Output {
			if sharers[column.Name] > 1 {
				n.columns[column.ID] = n.scans[scan] + "." + plainName(column)
			}
		}
	}
}

func (n *names) of(column plan.Column) string {
	if source, ok := n.copies[column.ID]; ok {
		return n.of(source)
	}
	return cmp.Or(n.columns[column.ID], plainName(column))
}

func plainName(column plan.Column) string {
	if column.Name == "" || column.Name == "?column?" {
		return "expr"
	}
	return sqltext.QuoteIdent(column.Name)
}

// numberer counts the uses of names.
type numberer map[string]int

// unique numbers every use of a name but the first, as PostgreSQL does.
func (n numberer) unique(name string) string {
	n[name]++
	if n[name] == 1 {
		return name
	}
	return name + "_" + strconv.Itoa(n[name]-1)
}
