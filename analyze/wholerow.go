package analyze

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// wholeTable returns the table that e stands for, or nil. A column hides a table of the same name.
func (b *binder) wholeTable(e ast.Expr) *namedTable {
	var name []ast.Ident
	switch e := e.(type) {
	case *ast.Star:
		name = e.Qualifier
	case *ast.ColumnRef:
		if len(e.Qualifier) == 0 && !b.seesColumn(e.Name) {
			name = []ast.Ident{e.Name}
		}
	}
	for level := b; level != nil && len(name) > 0 && b.pattern == nil; level = level.outer {
		table := level.scope.table(name)
		if table != nil && table.scalar {
			return nil
		}
		if table != nil {
			b.reach(level, e)
			return table
		}
	}
	return nil
}

func (b *binder) seesColumn(name ast.Ident) bool {
	for level := b; level != nil; level = level.outer {
		if matchName(name, level.scope.columns, columnName) != nil {
			return true
		}
	}
	return false
}

// padding tells where an outer join may have no row of a table. A row of NULLs looks the same as no row,
// so the few queries that must tell them apart get a column for that.
type padding struct {
	side    *plan.Node  // of the innermost such join
	top     plan.Node   // of the joins above it so far
	present plan.Column // true where there is a row; zero until it is needed
}

// notePadding is called for each join, once its node is made.
func notePadding(join *plan.Join, left, right *scope) {
	note := func(tables []*namedTable, side *plan.Node, isPadded bool) {
		for _, table := range tables {
			if isPadded && table.padding.side == nil {
				table.padding.side = side
			}
			table.padding.top = join
		}
	}
	note(left.tables, &join.Left, join.Kind.KeepsRight())
	note(right.tables, &join.Right, join.Kind.KeepsLeft())
}

// whereRowExists returns a value that is NULL where an outer join has no row of the table.
func (a *analyzer) whereRowExists(table *namedTable, value plan.Expr, at ast.Node) plan.Expr {
	padding := &table.padding
	if padding.side == nil {
		return value
	}
	if padding.present.ID == 0 {
		p := a.extend(*padding.side)
		padding.present = p.add(boolean(true), table.name)
		*padding.side = p.node()
		passUp(padding.present, *padding.side, padding.top)
	}
	exists := plan.When{Condition: a.read(padding.present, at), Result: value}
	return &plan.Case{Whens: []plan.When{exists}, Else: null(value.Type()), Result: value.Type()}
}

// passUp makes the nodes from origin up to top pass on a new column of origin, and reports whether origin is below top.
func passUp(column plan.Column, origin, top plan.Node) bool {
	if top == origin {
		return true
	}
	if !slices.ContainsFunc(plan.Inputs(top), func(input plan.Node) bool { return passUp(column, origin, input) }) {
		return false
	}
	switch top := top.(type) {
	case *plan.Project:
		top.Output, top.Exprs = append(top.Output, column), append(top.Exprs, column.Ref())
	case *plan.Window:
		top.Pass = append(top.Pass, column)
	}
	return true
}

// countedRow returns what count(t) counts: a value of the table's that is NULL only where an outer join has no row of it.
func (b *binder) countedRow(table *namedTable, at ast.Node) plan.Expr {
	value := integer(1, types.Int4)
	if len(table.columns) > 0 {
		value = &plan.IsNull{Operand: b.read(table.columns[0], at)} // reading a column tells which query the aggregate belongs to
	}
	return b.whereRowExists(table, value, at)
}
