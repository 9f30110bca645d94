package analyze

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Catalog is what names mean to one statement. The analyzer gives a position to its errors.
type Catalog interface {
	// Table returns a table or a view, or nil if there is none. The schema is empty unless one was written.
	Table(schema, name string) (*Table, error)
	// TableNames lists what a misspelt name may have meant.
	TableNames(schema string) []string
	// File returns the relation of FROM 'path'.
	File(path string) (rowsource.Relation, error)
	// TableFunction returns a function for FROM such as read_csv, or nil if there is none of that name.
	TableFunction(name string) TableFunction
	// Function returns a function that needs the session, such as current_setting, or nil if there is none of that
	// name. It is asked before the built-in functions. The analyzer casts the arguments to the result's Args.
	Function(name string, args []types.Type) (*function.Scalar, error)
}

// TableFunction makes a relation from constant arguments.
type TableFunction func(args []Argument) (rowsource.Relation, error)

// Argument is an argument of a TableFunction. A string literal arrives as text.
type Argument struct {
	Name  string // of name => value; empty for a positional argument
	Value vector.Value
	Pos   sqlerr.Pos
}

// Table is a table, a system view or a view.
type Table struct {
	Schema, Name string
	// Relation gives the rows, and the columns' names and types. It is nil for a view.
	Relation rowsource.Relation
	View     *View
	// Unstarred is how many of the last columns are left out of *.
	Unstarred int

	// Writable allows INSERT, UPDATE and DELETE, which alone read Defaults and Checks.
	Writable bool
	Defaults []Default // one for each column, or none at all
	Checks   []Check
	Keys     []Key
}

// View is a stored query.
type View struct {
	SQL     string
	Columns []string // names for its first columns
	Calls   []string // see Routine
	Format1 bool     // SQL is for parser.ParseFormat1
	// Catalog, if set, is where the names in SQL are resolved.
	Catalog Catalog
}

// Default is a column's default. The zero Default is NULL.
type Default struct {
	SQL     string
	Calls   []string // see Routine
	Format1 bool     // SQL was stored in file format 1
	// Generator, if set, is a volatile function of no arguments that numbers a serial column.
	Generator *function.Scalar
	// Identity marks an identity column, and Always one that takes no other value unless the statement insists.
	Identity, Always bool
}

// Check is a CHECK constraint.
type Check struct {
	Name, SQL string
	Calls     []string // see Routine
	Format1   bool     // SQL was stored in file format 1
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	Name   string
	Fields []int
	// Primary lets a query that groups by the key read the table's other columns.
	Primary bool
}

// Routine is a function that the user has defined, in SQL or in Go.
type Routine struct {
	Name      string
	Signature string // tells it from the others of its name
	Params    []types.Field
	Result    types.Type

	// A function in SQL is inlined.
	SQL string // the statement that created it
	// Calls holds the signatures that were chosen when SQL was stored, so that a later overload changes nothing.
	Calls   []string
	Catalog Catalog // where its tables are

	// A function in Go is called.
	Scalar *function.Scalar
}
