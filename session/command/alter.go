package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) alter(alter *ast.Alter) error {
	target, err := c.claim(alter.Name, "ALTER "+keywords[alter.Kind])
	if err != nil {
		return err
	}
	if !target.exists() && alter.IfExists {
		c.notice(sqlerr.SuccessfulCompletion, "relation %q does not exist, skipping", alter.Name.Name.Name)
		return nil
	}
	for _, action := range alter.Actions {
		rename, renames := action.(*ast.RenameTo)
		kind := alter.Kind
		if renames && target.view != nil && kind == ast.TableObject {
			kind = target.kind()
		}
		if err := c.expect(target, kind, alter.Name); err != nil {
			return err
		}
		name := target.name()
		switch {
		case renames:
			name, err = rename.NewName.Name, c.rename(target, rename.NewName)
		case kind != ast.TableObject:
			err = sqlerr.Unsupported("ALTER VIEW other than RENAME TO")
		default:
			err = c.alterTable(target.table, action)
		}
		if err != nil {
			return err
		}
		target = c.lookup(name, target.temporary())
	}
	return nil
}

func (c *Command) alterTable(old *catalog.Table, action ast.AlterAction) error {
	def := old.Clone()
	var err error
	switch action := action.(type) {
	case *ast.AddColumn:
		return c.addColumn(old, action)
	case *ast.SetType:
		return c.setType(old, action)
	case *ast.DropColumn:
		def, err = c.dropColumn(old, action)
	case *ast.RenameColumn:
		err = c.renameColumn(def, action)
	case *ast.AddConstraint:
		err = c.defineConstraints(def, []*ast.Constraint{action.Constraint}, noColumn)
	case *ast.DropConstraint:
		err = c.dropConstraint(def, action)
	case *ast.SetDefault:
		err = c.alterDefault(def, action)
	case *ast.AddIdentity:
		return c.addIdentity(def, action)
	case *ast.RestartIdentity:
		return c.restartIdentity(def, action)
	case *ast.SetGenerated:
		err = setGenerated(def, action)
	case *ast.DropIdentity:
		err = c.dropIdentity(def, action)
	case *ast.SetNotNull:
		err = setNotNull(def, action)
	}
	if err != nil {
		return err
	}
	return c.redefine(old, def)
}

// store replaces a table's definition by an edited copy that has no new check.
func (c *Command) store(def *catalog.Table) error {
	_, err := c.Tx.AlterTable(c.Context, def)
	return err
}

// redefine stores a table's new definition, and verifies its new constraints against the rows.
func (c *Command) redefine(old, def *catalog.Table) error {
	def, err := c.Tx.AlterTable(c.Context, def)
	if err != nil {
		return err
	}
	for _, check := range def.Checks {
		if !slices.Contains(constraintNames(old), check.Name) {
			if err := c.verifyCheck(def, check); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Command) verifyCheck(def *catalog.Table, check catalog.Check) error {
	written, err := parser.ParseExpr(check.SQL)
	if err != nil {
		return err
	}
	condition, columns, err := analyze.Condition(written, def.Name, def.Fields(), c.storedAnalysis())
	if err != nil {
		return err
	}
	relation, err := c.Tx.Relation(def)
	if err != nil {
		return err
	}
	scan := &plan.Scan{Relation: relation, Output: columns, Fields: places(len(columns))}
	err = c.each(&plan.Filter{Input: scan, Condition: &plan.Not{Operand: condition}}, c.execution(), func(*vector.Batch) error {
		return sqlerr.New(sqlerr.CheckViolation, "check constraint %q of relation %q is violated by some row", check.Name, def.Name).
			OnConstraint(def.Name, check.Name)
	})
	if err != nil {
		return sqlerr.From(err).At(0)
	}
	return nil
}

func (c *Command) addColumn(old *catalog.Table, add *ast.AddColumn) error {
	if name := add.Column.Name; old.ColumnIndex(name.Name) >= 0 {
		if !add.IfNotExists {
			return columnExists(old, name)
		}
		c.notice(sqlerr.DuplicateColumn, "column %q of relation %q already exists, skipping", name.Name, old.Name)
		return nil
	}
	def := old.Clone()
	if err := c.defineColumn(def, add.Column); err != nil {
		return err
	}
	// A check that spells a column in another case must not come to mean the new one.
	if err := respellChecks(def, old); err != nil {
		return err
	}
	def, err := c.backfill(old, def, add.Column)
	if err != nil {
		return err
	}
	if err := c.defineConstraints(def, add.Column.Constraints, len(old.Columns)); err != nil {
		return err
	}
	return c.redefine(old, def)
}

// backfill gives the existing rows a value in def's last column, and returns a definition that may be edited.
func (c *Command) backfill(old, def *catalog.Table, written *ast.ColumnDef) (*catalog.Table, error) {
	column := &def.Columns[len(old.Columns)]
	if column.Serial {
		return c.rewriteWith(old, def, nil)
	}
	at := slices.IndexFunc(written.Constraints, func(c *ast.Constraint) bool { return c.Kind == ast.DefaultConstraint })
	if at < 0 {
		return def, nil
	}
	value, err := c.planDefault(*column, written.Constraints[at].Expr.Expr)
	if err != nil {
		return nil, err
	}
	if plan.IsVolatile(value) {
		return c.rewriteWith(old, def, value)
	}
	constant, err := eval.Constant(value, c.evaluation())
	if !constant.Null {
		column.Backfill = &constant
	}
	return def, err
}

// rewriteWith writes every row anew, with a value of its own in the added column. A nil value is the next serial.
func (c *Command) rewriteWith(old, def *catalog.Table, value plan.Expr) (*catalog.Table, error) {
	relation, def, err := c.emptyAndAlter(old, def)
	if err != nil {
		return nil, err
	}
	if value == nil {
		value = &plan.Call{Func: c.serialGenerator(def, len(old.Columns))}
	}
	scan := &plan.Scan{Relation: relation, Fields: places(len(old.Columns))}
	for i, column := range old.Columns {
		// The IDs are far from those of the default's own expression, and from the projection's.
		scan.Output = append(scan.Output, plan.Column{ID: plan.ColumnID(-2*catalog.MaxColumns - i), Name: column.Name, Type: column.Type})
	}
	options := c.execution()
	options.Threads = 1
	_, err = c.appendAll(def, projection(scan, append(plan.Refs(scan.Output), value)), options)
	return def.Clone(), err
}

// emptyAndAlter leaves a table empty under a new definition, and returns the rows that it had.
func (c *Command) emptyAndAlter(old, def *catalog.Table) (rowsource.Relation, *catalog.Table, error) {
	rows, err := c.Tx.Relation(old)
	if err != nil {
		return nil, nil, err
	}
	if err := c.Tx.Truncate(old, false); err != nil {
		return nil, nil, err
	}
	def, err = c.Tx.AlterTable(c.Context, def)
	return rows, def, err
}

func columnExists(def *catalog.Table, name ast.Ident) error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column %q of relation %q already exists", name.Name, def.Name).At(name.Pos())
}

func (c *Command) dropColumn(old *catalog.Table, drop *ast.DropColumn) (*catalog.Table, error) {
	place, err := findColumn(old, drop.Column)
	switch {
	case err != nil && drop.IfExists:
		c.notice(sqlerr.SuccessfulCompletion, "column %q of relation %q does not exist, skipping", drop.Column.Name, old.Name)
		return old.Clone(), nil
	case err != nil:
		return nil, err
	case len(old.Columns) == 1:
		return nil, sqlerr.Unsupported("dropping the only column of a table").At(drop.Column.Pos())
	}
	target, name := object{table: old}, old.Columns[place].Name
	if err := c.dropDependents(target, name, drop.Cascade, nil); err != nil {
		return nil, err
	}
	return old.WithoutColumn(place), c.renameUsedColumn(target, name, "")
}

func (c *Command) dropConstraint(def *catalog.Table, drop *ast.DropConstraint) error {
	name, names := drop.Name.Name, constraintNames(def)
	if !slices.Contains(names, name) {
		if !drop.IfExists {
			return sqlerr.New(sqlerr.UndefinedObject, "constraint %q of relation %q does not exist", name, def.Name).
				At(drop.Name.Pos()).Suggest(name, names)
		}
		c.notice(sqlerr.SuccessfulCompletion, "constraint %q of relation %q does not exist, skipping", name, def.Name)
	}
	def.Checks = slices.DeleteFunc(def.Checks, func(check catalog.Check) bool { return check.Name == name })
	def.Keys = slices.DeleteFunc(def.Keys, func(key catalog.Key) bool { return key.Name == name && !key.IndexOnly })
	return nil
}

func (c *Command) alterDefault(def *catalog.Table, set *ast.SetDefault) error {
	place, err := findColumn(def, set.Column)
	if err != nil {
		return err
	}
	if err := refuseIdentity(def, place, set.Column); err != nil {
		return err
	}
	return c.setDefault(&def.Columns[place], set.Default)
}

func setNotNull(def *catalog.Table, set *ast.SetNotNull) error {
	place, err := findColumn(def, set.Column)
	if err != nil {
		return err
	}
	if err := refuseIdentity(def, place, set.Column); err != nil && !set.NotNull {
		return err
	}
	inPrimary := func(key catalog.Key) bool { return key.Primary && slices.Contains(key.Columns, place) }
	if !set.NotNull && slices.ContainsFunc(def.Keys, inPrimary) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "column %q is in a primary key", def.Columns[place].Name).At(set.Column.Pos())
	}
	def.Columns[place].NotNull = set.NotNull
	return nil
}
