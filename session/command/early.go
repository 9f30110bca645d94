package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

// Writers take turns, and planning a small INSERT takes longer than running it. One that reads no table is therefore planned
// before its turn, while others write. The plan stands if no commit meanwhile has changed a definition that went into it.

// earlyPlan is an improved plan, and what it was made from. The zero value has none.
type earlyPlan struct {
	write     *analyze.Write
	table     *catalog.Table
	functions []*catalog.Function
}

// planEarly leaves any mistake for the usual planning to report.
func (c *Command) planEarly(insert *ast.Insert) earlyPlan {
	name := insert.Table.Name
	table := c.find(name.Schema.Name, name.Name.Name).table
	if table == nil || !insertsOnlyValues(insert) {
		return earlyPlan{}
	}
	// The body of a stored function may read a table, which it must see as of the statement's turn.
	var calls []string
	options := c.analysis()
	options.Called = noteCalls(&calls)
	write, err := analyze.Modify(insert, options)
	if err != nil || len(calls) > 0 {
		return earlyPlan{}
	}
	write.Source = c.improve(write.Source)
	return earlyPlan{write: write, table: table, functions: c.Tx.Functions()}
}

func (p earlyPlan) standsFor(table *catalog.Table, functions []*catalog.Function) bool {
	return p.write != nil && p.table == table && slices.Equal(p.functions, functions)
}

// insertsOnlyValues reports whether a statement has VALUES, and no other query.
func insertsOnlyValues(insert *ast.Insert) bool {
	if insert.Source == nil || insert.With != nil || insert.OnConflict != nil {
		return false
	}
	source := insert.Source
	values, isValues := source.Body.(*ast.Values)
	if !isValues || source.With != nil || source.OrderBy != nil || source.Limit != nil || source.Offset != nil {
		return false
	}
	rowHasSubquery := func(row []ast.Expr) bool { return slices.ContainsFunc(row, hasSubquery) }
	return !slices.ContainsFunc(values.Rows, rowHasSubquery) && !slices.ContainsFunc(insert.Returning, hasSubquery)
}

func hasSubquery[N ast.Node](node N) bool {
	switch ast.Node(node).(type) {
	case *ast.Param, *ast.Literal:
		return false
	}
	return len(ast.All[*ast.Query](node)) > 0
}
