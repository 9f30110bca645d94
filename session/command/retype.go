package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/storage/catalog"
)

// setType writes every row anew, with one column in another type.
func (c *Command) setType(old *catalog.Table, set *ast.SetType) error {
	place, err := findColumn(old, set.Column)
	if err != nil {
		return err
	}
	def := old.Clone()
	if err := c.retypeColumn(old, &def.Columns[place], set); err != nil {
		return err
	}
	value, row, err := analyze.Conversion(set, old.Name, old.Fields(), def.Fields()[place], c.storedAnalysis())
	if err != nil {
		return err
	}
	var nextSerial int64
	if old.Columns[place].Serial {
		nextSerial, err = c.Tx.NextSerial(old, place, 0)
		if err != nil {
			return err
		}
	}
	rows, def, err := c.emptyAndAlter(old, def)
	if err != nil {
		return err
	}
	if old.Columns[place].Serial {
		if err := c.Tx.RestartSerial(def, place, nextSerial); err != nil {
			return err
		}
	}
	values := plan.Refs(row)
	values[place] = value
	scan := &plan.Scan{Relation: rows, Output: row, Fields: places(len(row))}
	if _, err := c.appendAll(def, projection(scan, values), c.execution()); err != nil {
		return err
	}
	return c.verifyChecksOf(def, place)
}

// retypeColumn edits a column's definition, if its views, its counter and its default allow the new type.
func (c *Command) retypeColumn(table *catalog.Table, column *catalog.Column, set *ast.SetType) (err error) {
	if needing := c.dependents(object{table: table}, column.Name); len(needing) > 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view").
			WithDetail("%s depends on %s", needing[0].view, needing[0].on).At(set.Column.Pos())
	}
	// To storage it is a new column, so that no page of the old type can be taken for one of its own.
	column.ID, column.Backfill = 0, nil
	column.Type, err = analyze.Type(set.Type)
	if err != nil {
		return err
	}
	switch {
	case column.Type.Kind == types.UnknownKind:
		return errUnknownColumnType(column.Name, set.Type)
	case column.Serial && !column.Type.IsInteger():
		return sqlerr.New(sqlerr.DatatypeMismatch, "serial column %q must have an integer type", column.Name).
			WithHint("Drop its default first.").At(set.Type.Pos())
	case column.Default == "":
		return nil
	}
	written, err := parser.ParseExpr(column.Default)
	if err != nil {
		return err
	}
	if _, err := c.planDefault(*column, written); err != nil {
		return sqlerr.New(sqlerr.DatatypeMismatch, "default for column %q cannot be cast automatically to type %s", column.Name, column.Type).
			WithHint("Drop the default first.").At(set.Type.Pos())
	}
	return nil
}

func (c *Command) verifyChecksOf(def *catalog.Table, place int) error {
	for _, check := range def.Checks {
		if !slices.Contains(check.Columns, place) {
			continue
		}
		if err := c.verifyCheck(def, check); err != nil {
			return sqlerr.From(err).At(0) // its position is in the text of the check
		}
	}
	return nil
}
