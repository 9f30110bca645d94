package command

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) createTable(create *ast.CreateTable) error {
	temporary, old, err := c.claimName(create.Name, create.Temporary, "CREATE TABLE")
	if err != nil {
		return err
	}
	if old.exists() && !create.OrReplace {
		return c.nameTaken(create.Name, create.IfNotExists)
	}
	def := &catalog.Table{Name: create.Name.Name.Name, Temporary: temporary}
	for _, column := range create.Columns {
		if def.ColumnIndex(column.Name.Name) >= 0 {
			return repeatedColumn(column.Name.Name).At(column.Pos())
		}
		if err := c.defineColumn(def, column); err != nil {
			return err
		}
	}
	// A check on one column may read later ones.
	for place, column := range create.Columns {
		if err := c.defineConstraints(def, column.Constraints, place); err != nil {
			return err
		}
	}
	if err := c.defineConstraints(def, create.Constraints, noColumn); err != nil {
		return err
	}
	_, err = c.putTable(def, create.Name)
	return err
}

func (c *Command) createTableAs(create *ast.CreateTableAs) (Outcome, error) {
	outcome := Outcome{Verb: "CREATE TABLE AS"}
	def, node, err := c.planTableAs(create)
	if err != nil || def == nil {
		return outcome, err
	}
	if !create.NoData {
		outcome = Outcome{Verb: "SELECT", Counted: true}
	}
	outcome.Count, err = c.fillNewTable(create, def, node, c.execution())
	return outcome, err
}

// planTableAs returns a nil table if it exists and that is no error.
func (c *Command) planTableAs(create *ast.CreateTableAs) (*catalog.Table, plan.Node, error) {
	temporary, old, err := c.claimName(create.Name, create.Temporary, "CREATE TABLE AS")
	if err != nil {
		return nil, nil, err
	}
	if old.exists() && !create.OrReplace {
		return nil, nil, c.nameTaken(create.Name, create.IfNotExists)
	}
	node, err := c.planQuery(create.Query)
	err = cmp.Or(err, c.refuseFollowing("CREATE TABLE AS", create.Query))
	if err != nil {
		return nil, nil, err
	}
	if len(create.Columns) > len(node.Columns()) {
		return nil, nil, sqlerr.New(sqlerr.SyntaxError, "too many column names were specified").At(create.Name.Pos())
	}
	fields, err := storedFields(node.Columns(), create.Columns)
	def := &catalog.Table{Name: create.Name.Name.Name, Temporary: temporary}
	for _, field := range fields {
		def.Columns = append(def.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	return def, node, sqlerr.Locate(err, create.Name.Pos())
}

func (c *Command) fillNewTable(create *ast.CreateTableAs, def *catalog.Table, node plan.Node, options executor.Options) (int64, error) {
	def, err := c.putTable(def, create.Name)
	if err != nil || create.NoData {
		return 0, err
	}
	return c.appendAll(def, node, options)
}

// appendAll adds a plan's rows, which are known to meet the table's checks, and counts them.
func (c *Command) appendAll(def *catalog.Table, node plan.Node, options executor.Options) (count int64, err error) {
	err = c.each(node, options, func(batch *vector.Batch) error {
		count += int64(batch.Len)
		return c.Tx.Append(def, batch)
	})
	return count, err
}

// storedFields turns a query's columns into those of a table or a view, renaming the first.
func storedFields(columns []plan.Column, names []ast.Ident) ([]types.Field, error) {
	if len(columns) > catalog.MaxColumns {
		return nil, errTooManyColumns
	}
	fields := fieldsOf(columns)
	for i, name := range names {
		fields[i].Name = name.Name
	}
	taken := map[string]bool{}
	for _, field := range fields {
		if taken[field.Name] {
			return nil, repeatedColumn(field.Name)
		}
		if field.Type.Kind == types.RecordKind {
			return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "column %q has pseudo-type %s", field.Name, field.Type).
				WithHint("Leave it out, or cast it to text.")
		}
		taken[field.Name] = true
	}
	return fields, nil
}

var errTooManyColumns = sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", catalog.MaxColumns)

func repeatedColumn(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", name)
}

// defineColumn adds a column with its type, default and nullability. Its checks and keys are left for defineConstraints.
func (c *Command) defineColumn(def *catalog.Table, written *ast.ColumnDef) error {
	if len(def.Columns) == catalog.MaxColumns {
		return errTooManyColumns.At(written.Pos())
	}
	column := catalog.Column{Name: written.Name.Name}
	column.Type, column.Serial = analyze.SerialType(written.Type)
	if !column.Serial {
		var err error
		column.Type, err = analyze.TypeIn(&scope{command: c}, written.Type)
		if err != nil {
			return err
		}
	}
	if column.Type.Kind == types.UnknownKind {
		return errUnknownColumnType(column.Name, written.Type)
	}
	column.NotNull = column.Serial
	nullable := false
	for _, constraint := range written.Constraints {
		if err := c.qualifyColumn(def, &column, constraint); err != nil {
			return sqlerr.Locate(err, constraint.Pos())
		}
		nullable = nullable || constraint.Kind == ast.NullConstraint
		if nullable && column.NotNull {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting NULL/NOT NULL declarations for column %q of table %q",
				column.Name, def.Name).At(constraint.Pos())
		}
	}
	def.Columns = append(def.Columns, column)
	return nil
}

func (c *Command) qualifyColumn(def *catalog.Table, column *catalog.Column, constraint *ast.Constraint) error {
	switch kind := constraint.Kind; {
	case kind == ast.NotNullConstraint:
		column.NotNull = true
	case kind != ast.DefaultConstraint && kind != ast.IdentityConstraint:
	case column.Serial || column.Default != "":
		return sqlerr.New(sqlerr.SyntaxError, "multiple default values specified for column %q of table %q", column.Name, def.Name)
	case kind == ast.DefaultConstraint:
		return c.setDefault(column, constraint.Expr)
	default:
		return makeIdentity(column, constraint.Identity)
	}
	return nil
}

func (c *Command) setDefault(column *catalog.Column, value *ast.SourceExpr) error {
	column.Default, column.Format1, column.Serial, column.Calls = "", false, false, nil
	if value == nil {
		return nil
	}
	options := c.storedAnalysis()
	options.Called = noteCalls(&column.Calls)
	_, err := analyze.DefaultValue(value.Expr, types.Field{Name: column.Name, Type: column.Type}, options)
	column.Default = options.Pins.Apply(value.Source)
	return err
}

func (c *Command) planDefault(column catalog.Column, value ast.Expr) (plan.Expr, error) {
	return analyze.DefaultValue(value, types.Field{Name: column.Name, Type: column.Type}, c.storedAnalysis())
}

// storedAnalysis is for text that the catalog keeps, in which a parameter would have no value later.
func (c *Command) storedAnalysis() analyze.Options {
	options := c.analysis()
	options.Params, options.Pins = nil, analyze.Pins{}
	return options
}

// noColumn marks constraints that were written on the table.
const noColumn = -1

// defineConstraints adds the checks and keys among the constraints that were written on the column at a place.
func (c *Command) defineConstraints(def *catalog.Table, constraints []*ast.Constraint, place int) error {
	for _, constraint := range constraints {
		var err error
		switch constraint.Kind {
		case ast.CheckConstraint:
			err = c.defineCheck(def, constraint)
		case ast.PrimaryKeyConstraint, ast.UniqueConstraint:
			err = defineKey(def, constraint, place)
		}
		if err != nil {
			return sqlerr.Locate(err, constraint.Pos())
		}
	}
	return nil
}

func (c *Command) defineCheck(def *catalog.Table, constraint *ast.Constraint) error {
	var calls []string
	options := c.storedAnalysis()
	options.Called = noteCalls(&calls)
	condition, columns, err := analyze.Condition(constraint.Expr.Expr, def.Name, def.Fields(), options)
	if err != nil {
		return err
	}
	check := catalog.Check{SQL: options.Pins.Apply(constraint.Expr.Source), Calls: calls}
	read := plan.NewColumnSet(plan.ColumnsRead(condition)...)
	for place, column := range columns {
		if read[column.ID] {
			check.Columns = append(check.Columns, place)
		}
	}
	named := check.Columns
	if len(named) > 1 {
		named = nil
	}
	check.Name, err = constraintName(def, constraint.Name, named, "check")
	def.Checks = append(def.Checks, check)
	// Checks are tested in the order of their names, as in PostgreSQL.
	slices.SortFunc(def.Checks, func(a, b catalog.Check) int { return strings.Compare(a.Name, b.Name) })
	return err
}

func defineKey(def *catalog.Table, constraint *ast.Constraint, place int) (err error) {
	key := catalog.Key{Primary: constraint.Kind == ast.PrimaryKeyConstraint, Columns: []int{place}}
	if place == noColumn {
		key.Columns, err = keyColumns(def, constraint.Columns)
		if err != nil {
			return err
		}
	}
	named, suffix := key.Columns, "key"
	if key.Primary {
		if slices.ContainsFunc(def.Keys, func(other catalog.Key) bool { return other.Primary }) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", def.Name)
		}
		for _, place := range key.Columns {
			def.Columns[place].NotNull = true
		}
		named, suffix = nil, "pkey"
	}
	key.Name, err = constraintName(def, constraint.Name, named, suffix)
	def.Keys = append(def.Keys, key)
	return err
}

func keyColumns(def *catalog.Table, names []ast.Ident) ([]int, error) {
	var columns []int
	for _, name := range names {
		place, err := findColumn(def, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, place) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "column %q appears twice in a key", name.Name).At(name.Pos())
		}
		columns = append(columns, place)
	}
	return columns, nil
}

func findColumn(def *catalog.Table, name ast.Ident) (int, error) {
	fields := def.Fields()
	place := analyze.MatchName(name, fields)
	if place < 0 {
		return 0, errNoColumn(def.Name, name, fields)
	}
	return place, nil
}

func errNoColumn(relation string, name ast.Ident, fields []types.Field) error {
	return sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", name.Name, relation).
		At(name.Pos()).Suggest(name.Name, types.Names(fields))
}

// constraintName checks the name that was written, or makes one.
func constraintName(def *catalog.Table, written ast.Ident, columns []int, suffix string) (string, error) {
	constraints, indexes := constraintNames(def), indexNames(def)
	switch {
	case written.IsZero():
		names := slices.Concat(constraints, indexes)
		return freeName(def, columns, suffix, func(name string) bool { return slices.Contains(names, name) }), nil
	case slices.Contains(constraints, written.Name):
		return "", sqlerr.New(sqlerr.DuplicateObject, "constraint %q for relation %q already exists", written.Name, def.Name)
	case slices.Contains(indexes, written.Name):
		return "", duplicate(written)
	}
	return written.Name, nil
}

// freeName makes a name for a constraint or an index as PostgreSQL does, such as t_a_b_key.
func freeName(def *catalog.Table, columns []int, suffix string, taken func(string) bool) string {
	stem := def.Name + "_"
	for _, place := range columns {
		stem += def.Columns[place].Name + "_"
	}
	name := stem + suffix
	for n := 1; taken(name); n++ {
		name = stem + suffix + strconv.Itoa(n)
	}
	return name
}

func constraintNames(def *catalog.Table) []string {
	var names []string
	for _, check := range def.Checks {
		names = append(names, check.Name)
	}
	for _, key := range def.Keys {
		if !key.IndexOnly {
			names = append(names, key.Name)
		}
	}
	return names
}

// indexNames lists the indexes that are no constraints.
func indexNames(def *catalog.Table) []string {
	var names []string
	for _, key := range def.Keys {
		if key.IndexOnly {
			names = append(names, key.Name)
		}
	}
	for _, index := range def.Indexes {
		names = append(names, index.Name)
	}
	return names
}

func errUnknownColumnType(column string, at *ast.TypeName) error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, "column %q has pseudo-type unknown", column).At(at.Pos())
}
