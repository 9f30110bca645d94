package command

import (
	"cmp"
	"strconv"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

func fitsSerial(column catalog.Column, n int64) bool {
	greatest := column.Type.Greatest()
	return -greatest-1 <= n && n <= greatest
}

// serialGenerator returns the default of a serial or an identity column.
func (c *Command) serialGenerator(def *catalog.Table, place int) *function.Scalar {
	column := def.Columns[place]
	_, step := column.Counter()
	kernel := func(_ []*vector.Vector, n int, out *vector.Vector) error {
		first, err := c.Tx.NextSerial(def, place, n)
		if err != nil {
			return err
		}
		if last := first + int64(n-1)*step; n > 0 && !fitsSerial(column, last) {
			return errCounterExhausted(def, column)
		}
		out.Resize(n)
		for i := range out.Data {
			out.Data[i] = first + int64(i)*step
		}
		return nil
	}
	return &function.Scalar{
		Name: "nextval", Result: column.Type, Volatility: function.Volatile,
		NewKernel: func(*function.Env) function.Kernel { return kernel },
	}
}

func errCounterExhausted(def *catalog.Table, column catalog.Column) error {
	end, limit := "maximum", column.Type.Greatest()
	if column.Step < 0 {
		end, limit = "minimum", -limit-1
	}
	return sqlerr.New(sqlerr.SequenceLimitExceeded, "serial column %q of table %q reached its %s value (%d)", column.Name, def.Name, end, limit)
}

// makeIdentity turns a column that has no default into an identity column.
func makeIdentity(column *catalog.Column, identity *ast.Identity) (err error) {
	if !column.Type.IsInteger() {
		return sqlerr.New(sqlerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
	column.Serial, column.NotNull, column.Identity = true, true, identityKind(identity.Always)
	if identity.Start == nil && identity.Step == nil {
		return nil
	}
	column.Step, err = counterValue(*column, identity.Step, 1)
	if err != nil {
		return err
	}
	if column.Step == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "INCREMENT must not be zero").At(identity.Step.Pos())
	}
	column.Start, err = counterValue(*column, identity.Start, int64(cmp.Compare(column.Step, 0)))
	return err
}

func identityKind(always bool) catalog.Identity {
	if always {
		return catalog.AlwaysIdentity
	}
	return catalog.DefaultIdentity
}

// counterValue returns the number that was written, if any.
func counterValue(column catalog.Column, written *ast.Literal, otherwise int64) (int64, error) {
	if written == nil {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(written.Text, 10, 64)
	if err != nil || !fitsSerial(column, n) {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "%s is not a value of type %s", written.Text, column.Type).At(written.Pos())
	}
	return n, nil
}

func columnState(def *catalog.Table, name ast.Ident, state string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "column %q of relation %q %s", name.Name, def.Name, state).At(name.Pos())
}

const notIdentity = "is not an identity column"

func (c *Command) addIdentity(def *catalog.Table, add *ast.AddIdentity) error {
	place, err := findColumn(def, add.Column)
	if err != nil {
		return err
	}
	column := &def.Columns[place]
	switch {
	case !column.NotNull:
		return columnState(def, add.Column, "must be declared NOT NULL before identity can be added")
	case column.Identity != catalog.NoIdentity:
		return columnState(def, add.Column, "is already an identity column")
	case column.Serial || column.Default != "":
		return columnState(def, add.Column, "already has a default value")
	}
	if err := makeIdentity(column, add.Identity); err != nil {
		return err
	}
	if err := c.store(def); err != nil {
		return err
	}
	start, _ := column.Counter()
	return c.Tx.RestartSerial(def, place, start)
}

func setGenerated(def *catalog.Table, set *ast.SetGenerated) error {
	place, err := findColumn(def, set.Column)
	if err != nil {
		return err
	}
	if def.Columns[place].Identity == catalog.NoIdentity {
		return columnState(def, set.Column, notIdentity)
	}
	def.Columns[place].Identity = identityKind(set.Always)
	return nil
}

func (c *Command) dropIdentity(def *catalog.Table, drop *ast.DropIdentity) error {
	place, err := findColumn(def, drop.Column)
	if err != nil {
		return err
	}
	switch column := &def.Columns[place]; {
	case column.Identity != catalog.NoIdentity:
		column.Serial, column.Identity, column.Start, column.Step = false, catalog.NoIdentity, 0, 0
	case !drop.IfExists:
		return columnState(def, drop.Column, notIdentity)
	default:
		c.notice(sqlerr.SuccessfulCompletion, "column %q of relation %q %s, skipping", column.Name, def.Name, notIdentity)
	}
	return nil
}

// restartIdentity also takes a serial column, since there is no sequence to alter in its place.
func (c *Command) restartIdentity(def *catalog.Table, restart *ast.RestartIdentity) error {
	place, err := findColumn(def, restart.Column)
	if err != nil {
		return err
	}
	column := def.Columns[place]
	if !column.Serial {
		return columnState(def, restart.Column, notIdentity)
	}
	start, _ := column.Counter()
	next, err := counterValue(column, restart.With, start)
	if err != nil {
		return err
	}
	return c.Tx.RestartSerial(def, place, next)
}

// refuseIdentity keeps ALTER COLUMN from changing the default or the NOT NULL of an identity column.
func refuseIdentity(def *catalog.Table, place int, name ast.Ident) error {
	if def.Columns[place].Identity == catalog.NoIdentity {
		return nil
	}
	return sqlerr.New(sqlerr.SyntaxError, "column %q of relation %q is an identity column", name.Name, def.Name).At(name.Pos()).
		WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP IDENTITY first.")
}
