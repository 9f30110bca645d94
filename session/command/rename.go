package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) rename(target object, name ast.Ident) error {
	if c.lookup(name.Name, target.temporary()).exists() || c.namesIndex(name.Name, target.temporary()) {
		return duplicate(name)
	}
	if err := c.editUses(target, func(use *catalog.Dependency) { use.Name = name.Name }); err != nil {
		return err
	}
	if target.view != nil {
		renamed := *target.view
		renamed.Name = name.Name
		if err := c.Tx.DropView(target.view); err != nil {
			return err
		}
		return c.Tx.PutView(&renamed)
	}
	def := target.table.Clone()
	def.Name = name.Name
	if err := respellChecks(def, target.table); err != nil {
		return err
	}
	return c.store(def)
}

func (c *Command) renameColumn(def *catalog.Table, rename *ast.RenameColumn) error {
	place, err := findColumn(def, rename.Column)
	if err != nil {
		return err
	}
	if err := c.refuseLiveRead("rename", def, place); err != nil {
		return sqlerr.Locate(err, rename.Column.Pos())
	}
	if def.ColumnIndex(rename.NewName.Name) >= 0 {
		return columnExists(def, rename.NewName)
	}
	old := def.Clone()
	def.Columns[place].Name = rename.NewName.Name
	if err := respellChecks(def, old); err != nil {
		return err
	}
	return c.renameUsedColumn(object{table: old}, old.Columns[place].Name, rename.NewName.Name)
}

// renameUsedColumn tells the views of a table that a column has a new name, or none because it was dropped.
func (c *Command) renameUsedColumn(table object, from, to string) error {
	return c.editUses(table, func(use *catalog.Dependency) {
		for i, column := range use.Columns {
			if column.Name == from {
				use.Columns[i].Name = to
			}
		}
	})
}

// respellChecks rewrites the text of def's checks, which was written for old, to name each column as def does.
func respellChecks(def, old *catalog.Table) error {
	fields := old.Fields()
	for i, check := range def.Checks {
		tree, err := parser.ParseExpr(check.SQL)
		if err != nil {
			return err
		}
		references := ast.All[*ast.ColumnRef](tree)
		slices.SortFunc(references, func(a, b *ast.ColumnRef) int { return cmp.Compare(b.Name.Pos(), a.Name.Pos()) })
		text := check.SQL
		for _, ref := range slices.Compact(references) {
			if place := analyze.MatchName(ref.Name, fields); place >= 0 {
				from, to := extent(ref)
				text = text[:from] + sqltext.QuoteIdent(def.Columns[place].Name) + text[to:]
			}
		}
		def.Checks[i].SQL = text
	}
	return nil
}

// extent returns the offsets at which a reference, with its qualifier, begins and ends.
func extent(ref *ast.ColumnRef) (from, to int) {
	from = int(ref.Name.Pos()) - 1
	to = from + len(ref.Name.Spelling)
	if ref.Name.Quoted {
		to += len(`""`) + strings.Count(ref.Name.Spelling, `"`)
	}
	if len(ref.Qualifier) > 0 {
		from = int(ref.Qualifier[0].Pos()) - 1
	}
	return from, to
}
