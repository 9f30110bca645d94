package command

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/catalog"
)

// putTable creates a table in place of any that has its name. A query that was planned before still reads the old rows.
func (c *Command) putTable(def *catalog.Table, name ast.ObjectName) (*catalog.Table, error) {
	old := c.lookup(def.Name, def.Temporary)
	if old.exists() {
		if err := c.expect(old, ast.TableObject, name); err != nil {
			return nil, err
		}
		if readers := live.On(c.Tx, old.table); len(readers) > 0 {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot replace %s, which live view %q reads", old, readers[0].Name).
				At(name.Pos()).WithHint("TRUNCATE it and INSERT the rows, or drop the view first.")
		}
		if err := c.handOverViews(old, def); err != nil {
			return nil, err
		}
		if err := c.remove(old); err != nil {
			return nil, err
		}
	}
	return c.Tx.CreateTable(def)
}

// handOverViews lets the views of a table read its replacement, which must have the columns that they read.
func (c *Command) handOverViews(old object, def *catalog.Table) error {
	for _, column := range old.table.Columns {
		place := def.ColumnIndex(column.Name)
		if place >= 0 && def.Columns[place].Type == column.Type {
			continue
		}
		if err := c.dropDependents(old, column.Name, false, nil); err != nil {
			return sqlerr.From(err).WithHint("Give the new table that column, with the type %s, or drop the views first.", column.Type)
		}
		if err := c.renameUsedColumn(old, column.Name, ""); err != nil {
			return err
		}
	}
	return nil
}
