package minidb

import (
	"github.com/minidb/minidb/format/gotypes"
	"github.com/minidb/minidb/internal/sqlerr"
)

// TableArg is an argument that is a table. [Table] makes one.
type TableArg struct {
	name string
	rows any
}

// Table returns an argument that lets one query read a slice of structs, or of pointers to them, as the table name.
// It takes no place among the numbered parameters. The slice is read in place, and must not change until the query's rows
// are closed.
//
// Each exported field is a column, as are those of embedded structs. A column has its field's name in lower case,
// or the name in a tag such as `minidb:"user_id"` or else `db:"user_id"`; the name "-" leaves a field out.
// A time.Time is a timestamptz, or with a tag such as `minidb:"day,date"` the date of its own calendar.
// Pointers and the sql.Null types can be NULL. Any other driver.Valuer has the type of what it gives, and a decimal type is numeric.
func Table[T any](name string, rows []T) TableArg { return TableArg{name, rows} }

func (t TableArg) relation() (*gotypes.Slice, error) {
	if t.name == "" {
		return nil, sqlerr.New(sqlerr.InvalidName, "a table argument needs a name")
	}
	return gotypes.NewSlice(t.name, t.rows)
}
